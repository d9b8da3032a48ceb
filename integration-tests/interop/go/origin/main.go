// Command origin is the web server behind the gateway. It speaks HTTP/1.1 and HTTP/2 on two loopback ports, one plain
// and one with TLS. It prints the ports, and then a line for each request that reaches it.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"os/exec"
)

var (
	bundle       = flag.String("cert", "", "the server's key and certificate")
	repositories = flag.String("repositories", "", "the folder of bare repositories to serve under /git/")
	token        = flag.String("token", "", "the bearer token that the repositories require")
)

func main() {
	flag.Parse()
	routes := http.NewServeMux()
	routes.HandleFunc("/hello", hello)
	routes.HandleFunc("/echo", echo)
	routes.HandleFunc("/echo-after-end", echoAfterEnd)
	routes.HandleFunc("/endless", endless)
	routes.Handle("/git/", git())

	server := &http.Server{Protocols: new(http.Protocols)}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println(r.Method, r.Host+r.URL.RequestURI())
		routes.ServeHTTP(w, r)
	})

	plain, secure := listen(), listen()
	fmt.Println("ports", plain.Addr().(*net.TCPAddr).Port, secure.Addr().(*net.TCPAddr).Port)
	// A server each, because whichever call came first would decide whether a shared one offers HTTP/2 over TLS.
	plainServer := &http.Server{Protocols: server.Protocols, Handler: server.Handler}
	go func() { log.Fatal(plainServer.Serve(plain)) }()
	log.Fatal(server.ServeTLS(secure, *bundle, *bundle))
}

func listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	return listener
}

func hello(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintln(w, "hello over", r.Proto)
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Write(body)
}

// echoAfterEnd answers only once the client has half-closed, which is what cancels an HTTP/1.1 request's context.
func echoAfterEnd(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	<-r.Context().Done()
	w.Write(body)
}

func endless(w http.ResponseWriter, r *http.Request) {
	io.Copy(io.Discard, r.Body)
	fmt.Fprintln(w, "first line")
	http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

func git() http.HandlerFunc {
	program, err := exec.LookPath("git")
	if err != nil {
		log.Fatal(err)
	}
	backend := &cgi.Handler{
		Path: program,
		Args: []string{"http-backend"},
		Root: "/git",
		Env:  []string{"GIT_PROJECT_ROOT=" + *repositories, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=agent"},
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+*token {
			http.Error(w, "wrong token", http.StatusForbidden)
			return
		}
		// Go's CGI host refuses a chunked body, but git's backend reads one of unknown length to its end.
		r.TransferEncoding = nil
		http.NewResponseController(w).EnableFullDuplex()
		backend.ServeHTTP(w, r)
	}
}
