module sluice.test/interop

go 1.26.0

require golang.org/x/net v0.64.0

require golang.org/x/text v0.44.0 // indirect
