// A Delta xDS server on go-control-plane's LinearCache, which `make bench` runs beside the edge.
//
// Standard input carries length-delimited xDS Resources, each of which is set in the cache. One without a name asks
// for a garbage collection, and its version is printed afterwards.
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"runtime/debug"

	discovery "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"
	"github.com/envoyproxy/go-control-plane/pkg/cache/v3"
	"github.com/envoyproxy/go-control-plane/pkg/server/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: go-control-plane HOST:PORT CREDENTIAL ROOTS TYPE_URL")
	}
	resources := cache.NewLinearCache(os.Args[4])
	// Fixed windows, as the edge has, spare it the pings that tune them.
	xds := grpc.NewServer(grpc.Creds(mutualTLS(os.Args[2], os.Args[3])),
		grpc.StaticStreamWindowSize(1<<20), grpc.StaticConnWindowSize(1<<20))
	discovery.RegisterAggregatedDiscoveryServiceServer(xds, server.NewServer(context.Background(), resources, nil))
	listener, err := net.Listen("tcp", os.Args[1])
	check(err)
	go func() { check(xds.Serve(listener)) }()

	input := bufio.NewReaderSize(os.Stdin, 1<<16)
	for {
		var resource discovery.Resource
		err := protodelim.UnmarshalFrom(input, &resource)
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		if resource.Name == "" {
			debug.FreeOSMemory()
			fmt.Println(resource.Version)
		} else {
			check(resources.UpdateResource(resource.Name, wrapperspb.Bytes(resource.Resource.Value)))
		}
	}
}

func mutualTLS(credential, roots string) credentials.TransportCredentials {
	certificate, err := tls.LoadX509KeyPair(credential, credential)
	check(err)
	pem, err := os.ReadFile(roots)
	check(err)
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(pem)
	return credentials.NewTLS(&tls.Config{
		Certificates: []tls.Certificate{certificate},
		ClientCAs:    pool,
		ClientAuth:   tls.RequireAndVerifyClientCert,
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
