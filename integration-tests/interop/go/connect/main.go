// Command connect opens tunnels as CONNECT streams of one HTTP/2 connection, as Substrate's tunnel client does.
//
// Each tunnel sends one request, and prints what it then sees, one event a line:
//
//	refused STATUS REASON   the CONNECT was not accepted
//	response STATUS         the head of the origin's response
//	body TEXT               its whole body
//	end                     the gateway ended the stream cleanly
//	reset CODE              the gateway reset the stream
//
// Once every tunnel is over, it prints "connection alive" if the gateway still answers a PING.
package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"sync"

	"golang.org/x/net/http2"
)

var (
	gateway = flag.String("gateway", "", "the gateway's host:port")
	roots   = flag.String("ca", "", "PEM roots that verify the gateway")
	bundle  = flag.String("cert", "", "the Actor's key and certificate")
	target  = flag.String("url", "", "the http URL that each tunnel posts its number to")
	streams = flag.Int("streams", 1, "how many tunnels are open at once")
	early   = flag.Bool("half-close", false, "end each tunnel's output before its response, rather than after")
)

// tunnel is an accepted CONNECT stream.
type tunnel struct {
	input  *bufio.Reader
	output io.WriteCloser
}

func main() {
	flag.Parse()
	origin := must(url.Parse(*target))
	connection := must(new(http2.Transport).NewClientConn(dial()))
	// Until the gateway's settings have come, the library allows only 100 streams.
	check(connection.Ping(context.Background()))

	var opened, finished sync.WaitGroup
	opened.Add(*streams)
	for number := range *streams {
		finished.Go(func() {
			stream := connect(connection, origin)
			// No request is sent until every stream is open, so they are certain to overlap.
			opened.Done()
			opened.Wait()
			if stream != nil {
				report(stream.post(origin, number))
			}
		})
	}
	finished.Wait()
	check(connection.Ping(context.Background()))
	fmt.Println("connection alive")
}

func dial() *tls.Conn {
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(must(os.ReadFile(*roots)))
	return must(tls.Dial("tcp", *gateway, &tls.Config{
		RootCAs:      trusted,
		Certificates: []tls.Certificate{must(tls.LoadX509KeyPair(*bundle, *bundle))},
		NextProtos:   []string{http2.NextProtoTLS},
	}))
}

// connect returns nil if the gateway refuses. Like Substrate's client, it names an address and not the origin.
func connect(connection *http2.ClientConn, origin *url.URL) *tunnel {
	body, output := io.Pipe()
	reply := must(connection.RoundTrip(&http.Request{
		Method: http.MethodConnect,
		URL:    &url.URL{Host: "127.0.0.1:" + origin.Port()},
		Header: http.Header{},
		Body:   body,
	}))
	if reply.StatusCode != http.StatusOK {
		fmt.Printf("refused %d %s\n", reply.StatusCode, bytes.TrimSpace(must(io.ReadAll(reply.Body))))
		return nil
	}
	return &tunnel{bufio.NewReader(reply.Body), output}
}

// post returns what ended the stream.
func (t *tunnel) post(origin *url.URL, number int) error {
	request := must(http.NewRequest(http.MethodPost, origin.String(), bytes.NewReader(fmt.Append(nil, number))))
	if err := request.Write(t.output); err != nil {
		return err
	}
	if *early {
		check(t.output.Close())
	}
	response, err := http.ReadResponse(t.input, request)
	if err != nil {
		return err
	}
	fmt.Println("response", response.StatusCode)
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	fmt.Printf("body %s\n", bytes.TrimSpace(body))
	check(t.output.Close())
	_, err = t.input.ReadByte()
	return err
}

func report(ending error) {
	var reset http2.StreamError
	switch {
	case ending == io.EOF:
		fmt.Println("end")
	case errors.As(ending, &reset):
		fmt.Println("reset", reset.Code)
	default:
		log.Fatalln("the stream neither ended nor was reset:", ending)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
