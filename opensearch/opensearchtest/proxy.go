package opensearchtest

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"
)

// Request is one that a Proxy received.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   string
}

// Intercept answers a request itself, or passes it on to the server. number counts from 0.
type Intercept func(number int, w http.ResponseWriter, r *http.Request, server http.Handler)

// Proxy stands in front of the real server and records what passes.
type Proxy struct {
	*httptest.Server

	mu       sync.Mutex
	requests []Request
}

// NewProxy starts a proxy on loopback. A nil intercept passes everything on.
func NewProxy(t testing.TB, intercept Intercept) *Proxy {
	t.Helper()
	proxy := NewUnstartedProxy(t, intercept)
	proxy.Start()
	return proxy
}

// NewUnstartedProxy lets the caller set up TLS before it starts the proxy.
func NewUnstartedProxy(t testing.TB, intercept Intercept) *Proxy {
	t.Helper()
	target, err := url.Parse(URL(t))
	if err != nil {
		t.Fatal(err)
	}
	silent := log.New(io.Discard, "", 0) // tests hang up on purpose
	server := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, ErrorLog: silent}
	proxy := new(Proxy)
	proxy.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.mu.Lock()
		number := len(proxy.requests)
		proxy.requests = append(proxy.requests, Request{r.Method, new(*r.URL), r.Header.Clone(), string(body)})
		proxy.mu.Unlock()
		if intercept == nil {
			server.ServeHTTP(w, r)
		} else {
			intercept(number, w, r, server)
		}
	}))
	proxy.Config.ErrorLog = silent
	t.Cleanup(proxy.Close)
	return proxy
}

// Requests lists what the proxy has received.
func (p *Proxy) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}
