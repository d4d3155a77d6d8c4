package safehttp

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
)

// serve returns a client whose base is options.BaseURL below a new server.
func serve(t *testing.T, options Options, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	options.BaseURL = server.URL + options.BaseURL
	return client(t, options)
}

func client(t *testing.T, options Options) *Client {
	t.Helper()
	c, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func wantFault(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if !fault.Is(err, code) || fault.From(err).Hint == "" || !strings.Contains(err.Error()+fault.From(err).Hint, words) {
		t.Errorf("got %#v, want %s with %q", err, code, words)
	}
}

func TestParseBase(t *testing.T) {
	for _, raw := range []string{"https://a.example/es/", " http://localhost:9200 ", "http://127.8.0.1", "http://[::1]:9200"} {
		if _, err := ParseBase(raw, false); err != nil {
			t.Errorf("%q: %v", raw, err)
		}
	}
	for raw, words := range map[string]string{
		"http://a.example": "plain HTTP", "http://localhost.example": "plain HTTP", "http://127.0.0.1.example": "plain HTTP",
		"localhost:9200": "does not start", "ftp://a.example": "does not start", "https://": "host", "https://a.example:99999": "port",
		"https://u:canary@a.example": "password", "https://u:canary/x@a.example": "password", "https://a.example/?canary": "query",
	} {
		_, err := ParseBase(raw, false)
		if wantFault(t, err, fault.ConfigurationInvalid, words); err != nil && strings.Contains(err.Error(), "canary") {
			t.Errorf("%q is echoed: %v", raw, err)
		}
	}
	if _, err := ParseBase("http://a.example", true); err != nil {
		t.Error(err)
	}
}

func TestRequestsStayBelowTheBase(t *testing.T) {
	var requests atomic.Int32
	c := serve(t, Options{BaseURL: "/es/"}, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, r.RequestURI)
	})
	for _, segment := range []string{"", ".", "..", "..;x", "x/_delete_by_query", `a\b`, "a\nb"} {
		_, err := c.Do(t.Context(), Request{Path: []string{segment, "_search"}})
		wantFault(t, err, fault.InvalidParameter, "path")
	}
	response, err := c.Do(t.Context(), Request{Path: []string{"a?b#%2e", "_search"}, Query: url.Values{"q": {"x y&z"}}})
	if err != nil || string(response.Body) != "/es/a%3Fb%23%252e/_search?q=x%20y%26z" || requests.Load() != 1 {
		t.Errorf("%v, %v after %d requests", response, err, requests.Load())
	}
}

func TestBrokenAnswersAreCategorised(t *testing.T) {
	started := func(w http.ResponseWriter) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "{")
		w.(http.Flusher).Flush()
	}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		code    fault.Code
		words   string
	}{
		"silent":  {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, fault.RequestTimeout, "did not answer"},
		"stalled": {func(w http.ResponseWriter, r *http.Request) { started(w); <-r.Context().Done() }, fault.RequestTimeout, "stalled"},
		"cut":     {func(w http.ResponseWriter, _ *http.Request) { started(w) }, fault.ConnectionFailed, "cut short"},
		"closed":  {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, fault.ConnectionFailed, "https://"},
		"login":   {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "\n<!doctype html>") }, fault.InvalidJSON, "login"},
		"large":   {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 65<<10)) }, fault.ResponseTooLarge, "64 KiB"},
		"redirect": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/login?state=x", http.StatusFound)
		}, fault.RedirectDenied, `"/login"`},
		"bomb": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(w)
			_, _ = packer.Write(make([]byte, 1<<20))
			packer.Close()
		}, fault.ResponseTooLarge, "64 KiB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := Options{MaxBytes: 64 << 10}
			if c.code == fault.RequestTimeout {
				options.Timeout = time.Second
			}
			_, err := serve(t, options, c.handler).Do(t.Context(), Request{})
			wantFault(t, err, c.code, c.words)
		})
	}
}

func TestUnreachableServers(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	c := client(t, Options{BaseURL: server.URL})
	_, err := c.Do(t.Context(), Request{})
	wantFault(t, err, fault.ConnectionFailed, "refused")

	c.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: &net.DNSError{Name: "search.invalid", Err: "no such host"}}
	}
	_, err = c.Do(t.Context(), Request{})
	wantFault(t, err, fault.ConnectionFailed, "cannot resolve the host name search.invalid")
}

func TestRetriesAreBounded(t *testing.T) {
	for name, c := range map[string]struct {
		status     int
		retryAfter string
		request    Request
		want       int32
	}{
		"503":          {503, "", Request{}, 3},
		"429":          {429, "0", Request{}, 3},
		"long wait":    {429, "60", Request{}, 1},
		"500":          {500, "", Request{}, 1},
		"turned off":   {502, "", Request{NoRetry: true}, 1},
		"vetoed":       {429, "", Request{Final: func(r *Response) bool { return string(r.Body) == "body" }}, 1},
		"date far off": {503, "Fri, 01 Jan 2100 00:00:00 GMT", Request{}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int32
			c.request.Method, c.request.Body = http.MethodPost, []byte("body")
			response, err := serve(t, Options{}, func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				body, _ := io.ReadAll(r.Body)
				w.Header().Set("Retry-After", c.retryAfter)
				w.WriteHeader(c.status)
				_, _ = w.Write(body)
			}).Do(t.Context(), c.request)
			if err != nil || response.Status != c.status || string(response.Body) != "body" || requests.Load() != c.want {
				t.Errorf("%v, %v after %d requests", response, err, requests.Load())
			}
		})
	}
}

func TestCancellingGivesTheContextsError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := serve(t, Options{}, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() }).Do(ctx, Request{})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestParallelRequestsReuseConnections(t *testing.T) {
	var peers sync.Map
	var arrived sync.WaitGroup
	c := serve(t, Options{}, func(_ http.ResponseWriter, r *http.Request) {
		peers.Store(r.RemoteAddr, true)
		arrived.Done()
		arrived.Wait()
	})
	for range 5 {
		arrived.Add(4)
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() {
				if _, err := c.Do(t.Context(), Request{}); err != nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
	}
	connections := 0
	for range peers.Range {
		connections++
	}
	if connections != 4 {
		t.Errorf("%d connections", connections)
	}
}

func TestAProxyCarriesCompressedAnswers(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", r.Header.Get("Accept-Encoding"))
		packer := gzip.NewWriter(w)
		fmt.Fprint(packer, r.RequestURI)
		packer.Close()
	}))
	defer proxy.Close()
	response, err := client(t, Options{BaseURL: "http://search.invalid/es", AllowInsecureHTTP: true, Proxy: proxy.URL}).Do(t.Context(), Request{})
	if err != nil || string(response.Body) != "http://search.invalid/es" {
		t.Error(response, err)
	}
}

func TestStatusError(t *testing.T) {
	c := client(t, Options{BaseURL: "https://a.example"})
	for status, code := range map[int]fault.Code{
		401: fault.AuthenticationFailed, 403: fault.PermissionDenied, 404: fault.HTTPError, 429: fault.RateLimited, 504: fault.RequestTimeout,
	} {
		err := c.StatusError(&Response{Status: status, Body: []byte("pass\x1b[0mword=canary\n" + strings.Repeat("x", 999))}, "")
		if wantFault(t, err, code, "password=[redacted] x"); len(err.Message) > 400 {
			t.Errorf("%d bytes", len(err.Message))
		}
	}
}
