// Package safehttp is the only way out to the network. A client is bound to
// one base URL, follows no redirect, and bounds time, bytes and retries.
package safehttp

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Options describe a client. Only BaseURL is required.
type Options struct {
	// BaseURL may have a path, which prefixes every request.
	BaseURL           string
	AllowInsecureHTTP bool
	// Timeout bounds one attempt, from connecting to the last byte.
	Timeout time.Duration
	// MaxBytes bounds a body after inflating.
	MaxBytes int64
	// Attempts bounds the tries of one request; 1 turns retries off.
	Attempts int
	// Proxy overrides HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
	Proxy string
	// CAFile holds the only authorities to trust, in place of the system's.
	CAFile string
	// CertFile and KeyFile hold a client certificate.
	CertFile, KeyFile string
	// ServerName is the server's own host, with a port if it is not 443, where
	// BaseURL leads through a tunnel. The certificate must list it, and requests
	// are addressed to it and signed for it.
	ServerName string
	// Auth is nil for none.
	Auth Auth
}

// Client sends requests below its base URL. It is safe for concurrent use.
type Client struct {
	options   Options
	base      *url.URL
	transport *http.Transport
}

// Request must be safe to send twice, unless NoRetry is set.
type Request struct {
	// Method defaults to GET.
	Method string
	// Path holds unescaped segments below the base URL.
	Path   []string
	Query  url.Values
	Header http.Header
	// Body is JSON, unless Header says otherwise.
	Body []byte
	// Timeout and MaxBytes override the client's.
	Timeout  time.Duration
	MaxBytes int64
	// NoRetry sends the request once.
	NoRetry bool
	// Final, if set, can veto the retry of a 429, 502, 503 or 504.
	Final func(*Response) bool
}

// Response is an answer that was read to its end. The body of one that is not
// a success may be cut short. It is untrusted and not redacted.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// OK reports a 2xx status.
func (r *Response) OK() bool { return r.Status/100 == 2 }

// RetryAfter returns the wait that the server asked for, if it did.
func (r *Response) RetryAfter(now time.Time) (time.Duration, bool) {
	value := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second)), true
	}
	date, err := http.ParseTime(value)
	return max(date.Sub(now), 0), err == nil
}

// New returns a client. It reads the TLS files but does not connect.
func New(options Options) (*Client, error) {
	base, err := ParseBase(options.BaseURL, options.AllowInsecureHTTP)
	if err != nil {
		return nil, err
	}
	transport, err := newTransport(options)
	if err != nil {
		return nil, err
	}
	return &Client{options: options, base: base, transport: transport}, nil
}

// BaseURL holds no credentials, so it may be shown.
func (c *Client) BaseURL() string { return c.base.String() }

// Close releases idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Do returns the answer whatever its status; StatusError explains one that is
// not a success. A redirect, or a web page in place of an API's answer, is an
// error. Errors are *fault.Error or the context's.
func (c *Client) Do(ctx context.Context, request Request) (*Response, error) {
	target, err := resolve(c.base, request.Path, request.Query)
	if err != nil {
		return nil, err
	}
	request.Timeout = cmp.Or(request.Timeout, c.options.Timeout, DefaultTimeout)
	request.MaxBytes = cmp.Or(request.MaxBytes, c.options.MaxBytes, DefaultMaxBytes)
	attempts := cmp.Or(c.options.Attempts, defaultAttempts)
	request.NoRetry = request.NoRetry || attempts == 1
	for attempt := 1; ; attempt++ {
		response, err := c.attempt(ctx, target, request)
		if err != nil {
			return nil, err
		}
		if attempt == attempts || !retryable(request, response) {
			return response, nil
		}
		backoff := firstBackoff << (attempt - 1)
		asked, _ := response.RetryAfter(time.Now())
		wait := max(asked, backoff+rand.N(backoff/4))
		if deadline, ok := ctx.Deadline(); wait > maxRetryWait || ok && time.Until(deadline) < wait {
			return response, nil
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func retryable(request Request, response *Response) bool {
	switch response.Status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return !request.NoRetry && (request.Final == nil || !request.Final(response))
	}
	return false
}

// attempt sends the request a second time if it was refused and there are new
// credentials. That is safe under NoRetry too, as a refused request did not run.
func (c *Client) attempt(ctx context.Context, target string, request Request) (*Response, error) {
	for first := true; ; first = false {
		outgoing, err := c.prepare(ctx, target, request)
		if err != nil {
			return nil, err
		}
		response, err := c.exchange(ctx, outgoing, request)
		if err != nil || c.options.Auth == nil || response.Status != http.StatusUnauthorized && response.Status != http.StatusForbidden {
			return response, err
		}
		if !first || !c.options.Auth.refused(outgoing, response) {
			return response, nil
		}
	}
}

func (c *Client) exchange(ctx context.Context, outgoing *http.Request, request Request) (*Response, error) {
	limited, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	// A transport, unlike an http.Client, has no way to follow a redirect.
	incoming, err := c.transport.RoundTrip(outgoing.WithContext(limited))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), c.connectError(cmp.Or(limited.Err(), err), request.Timeout))
	}
	defer incoming.Body.Close()
	response := &Response{Status: incoming.StatusCode, Header: incoming.Header}
	if response.OK() {
		if response.Body, err = readBody(incoming, request.MaxBytes); err != nil {
			return nil, cmp.Or(ctx.Err(), c.bodyError(cmp.Or(limited.Err(), err), request))
		}
	} else {
		// The status says enough when its explanation is cut or endless.
		response.Body, _ = readBody(incoming, min(request.MaxBytes, maxErrorBytes))
	}
	return response, cmp.Or(ctx.Err(), c.misdirected(response))
}

func (c *Client) prepare(ctx context.Context, target string, request Request) (*http.Request, error) {
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, target, bytes.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	outgoing.Host = cmp.Or(c.options.ServerName, outgoing.Host)
	outgoing.Header.Set("User-Agent", "searchops")
	outgoing.Header.Set("Accept", "application/json")
	if len(request.Body) > 0 {
		outgoing.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(outgoing.Header, request.Header)
	if c.options.Auth != nil {
		if err := c.options.Auth.authorize(outgoing, request.Body); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	// These two come after signing, since proxies change the first and the second is never sent.
	if !loopback(c.base) || c.options.ServerName != "" {
		outgoing.Header.Set("Accept-Encoding", "gzip")
	}
	if !request.NoRetry {
		// Lets the transport resend a POST on a kept connection that the server has just closed.
		outgoing.Header["Idempotency-Key"] = nil
	}
	return outgoing, nil
}
