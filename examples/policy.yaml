# A policy is a list of what an Actor may reach. Everything else is refused.
rules:
# TLS, decided by its server name and relayed unread.
- tlsPassthrough:
    hostnames: [example.com, "*.example.com"]
    ports: {numbers: [443]}
# Plain HTTP on port 80, decided anew for each request.
- http:
    hostnames: [example.com]
