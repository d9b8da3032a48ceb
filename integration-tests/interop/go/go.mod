module sluice.test/interop

go 1.27.0

require golang.org/x/net v0.65.0

require golang.org/x/text v0.45.0 // indirect
