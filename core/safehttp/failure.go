package safehttp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
)

// Excerpt makes a server's words fit a message: redacted first, then on one
// line and cut short. Markup gives "".
func Excerpt(text string) string {
	if markup([]byte(text)) {
		return ""
	}
	// Dropping escapes can join the halves of a secret, so it comes before redaction.
	short, _ := redact.Shorten(doc.Lines(text), maxDetailRunes)
	return strings.Join(strings.Fields(short), " ")
}

// StatusError explains a status that is not a success. The detail is the
// server's reason, where the caller can pick one out; else the body is quoted.
func (c *Client) StatusError(response *Response, detail string) *fault.Error {
	code, hint := fault.HTTPError, "Check that the URL is the base of the API."
	_, signs := c.options.Auth.(*SigV4)
	_, amazonService := AmazonHost(cmp.Or(c.options.ServerName, c.base.Host))
	switch status := response.Status; {
	case status == http.StatusForbidden && signs && rejectsAWSKeys(response):
		code, hint = fault.AuthenticationFailed, "The AWS credentials have expired or are unknown. Log in again; those from the environment also need a restart."
	case status == http.StatusForbidden && signs && bytes.Contains(response.Body, []byte("signature we calculated")):
		code, hint = fault.AuthenticationFailed, "Check "+c.options.Auth.describe()+". Through a tunnel, set tls_server_name or --tls-server-name to the domain's own host."
	case (status == http.StatusUnauthorized || status == http.StatusForbidden) && c.options.Auth == nil && amazonService != "":
		code, hint = fault.AuthenticationFailed, `To sign in with AWS credentials, set auth = "sigv4" on the source, or add --auth sigv4 to --url.`
	case status == http.StatusUnauthorized && c.options.Auth == nil:
		code, hint = fault.AuthenticationFailed, "The server wants a login. Set auth on the source; with --url, export SEARCHOPS_USERNAME and SEARCHOPS_PASSWORD, or SEARCHOPS_TOKEN (for an API key, add --auth api-key)."
	case status == http.StatusUnauthorized:
		code, hint = fault.AuthenticationFailed, "Check "+c.options.Auth.describe()+"."
	case status == http.StatusForbidden:
		code, hint = fault.PermissionDenied, "Ask for read access for this account, or use another."
	case status == http.StatusProxyAuthRequired:
		code, hint = fault.AuthenticationFailed, proxyLoginHint
	case status == http.StatusTooManyRequests:
		code, hint = fault.RateLimited, "The server is shedding load. Wait a little, or ask for less."
		if wait, ok := response.RetryAfter(time.Now()); ok && wait >= time.Second {
			hint = "The server asks to wait " + wait.Round(time.Second).String() + "."
		}
	case status == http.StatusRequestTimeout || status == http.StatusGatewayTimeout:
		code, hint = fault.RequestTimeout, "The server or a gateway in front of it gave up. Try again, or ask for less."
	case status == http.StatusRequestEntityTooLarge:
		hint = "The server or a gateway in front of it takes only smaller requests."
	case status >= http.StatusInternalServerError:
		hint = "The fault is on the server's side. Try again, and check its health."
	}
	failure := fault.New(code, "%s answered HTTP %d %s", c.base.Host, response.Status, http.StatusText(response.Status))
	failure.Message = strings.TrimSpace(failure.Message)
	if detail = Excerpt(cmp.Or(detail, string(response.Body))); detail != "" && detail != http.StatusText(response.Status) {
		failure.Message += ": " + detail
	}
	return failure.WithHint("%s", hint)
}

const (
	proxyLoginHint = "Give the proxy's login in HTTPS_PROXY, as http://<user>:<password>@<host>:<port>."
	useHTTPSHint   = "Start the URL with https://."
)

// misdirected recognises an answer that does not come from an API.
func (c *Client) misdirected(response *Response) error {
	switch {
	case response.Status/100 == 3:
		// The query of a login redirect holds tokens.
		place, _, _ := strings.Cut(response.Header.Get("Location"), "?")
		return fault.New(fault.RedirectDenied, "%s redirects (HTTP %d) to %q", c.base.Host, response.Status, Excerpt(place)).
			WithHint("Redirects are never followed. Configure the final URL; if it is a login page, use the API's own address and credentials.")
	case response.OK() && markup(response.Body):
		return fault.New(fault.InvalidJSON, "%s answered with a web page (HTML), not JSON", c.base.Host).
			WithHint("The URL probably leads to a login page or a dashboard. Use the API's own address and credentials.")
	case response.Status == http.StatusBadRequest && c.base.Scheme == "http" &&
		(bytes.Contains(response.Body, []byte("to an HTTPS server")) || bytes.Contains(response.Body, []byte("to HTTPS port"))):
		return fault.New(fault.TLSFailed, "%s speaks HTTPS, not plain HTTP", c.base.Host).WithHint(useHTTPSHint)
	}
	return nil
}

// connectError explains a failure before the answer's headers.
func (c *Client) connectError(err error, timeout time.Duration) error {
	host, reason := c.base.Host, Excerpt(err.Error())
	if failure := c.tlsError(err, reason); failure != nil {
		return failure
	}
	operation, _ := errors.AsType[*net.OpError](err)
	lookup, _ := errors.AsType[*net.DNSError](err)
	switch {
	case operation != nil && operation.Op == "proxyconnect":
		return fault.New(fault.ConnectionFailed, "cannot reach the proxy for %s: %s", host, reason).
			WithHint("Check the source's proxy, or HTTPS_PROXY and NO_PROXY.")
	case reason == http.StatusText(http.StatusProxyAuthRequired):
		return fault.New(fault.AuthenticationFailed, "the proxy for %s wants a login", host).WithHint(proxyLoginHint)
	case lookup != nil:
		return fault.New(fault.ConnectionFailed, "cannot resolve the host name %s: %s", lookup.Name, lookup.Err).
			WithHint("Check its spelling, and whether it needs a VPN.")
	case errors.Is(err, syscall.ECONNREFUSED):
		return fault.New(fault.ConnectionFailed, "%s refused the connection", host).
			WithHint("Check the URL's port, and that the server is running.")
	case operation != nil && operation.Op == "dial":
		return fault.New(fault.ConnectionFailed, "cannot connect to %s: %s", host, reason).
			WithHint("Check the URL, the firewall, and whether it needs a VPN.")
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.RequestTimeout, "%s did not answer within %s", host, timeout).
			WithHint("Check that the server is reachable and healthy, ask for less, or raise the timeout.")
	case c.base.Scheme == "http" && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || strings.Contains(reason, "malformed HTTP")):
		return fault.New(fault.ConnectionFailed, "%s closed the connection without an HTTP answer", host).
			WithHint("Check the port. If the server uses TLS, start the URL with https://.")
	}
	return fault.New(fault.ConnectionFailed, "the connection to %s failed: %s", host, reason).
		WithHint("Try again, and check the server and any proxy in front of it.")
}

func (c *Client) tlsError(err error, reason string) *fault.Error {
	failure := fault.New(fault.TLSFailed, "TLS with %s failed: %s", c.base.Host, reason)
	switch {
	case is[tls.RecordHeaderError](err):
		return fault.New(fault.TLSFailed, "%s does not speak HTTPS", c.base.Host).
			WithHint("Check the port, or start the URL with http:// (another machine also needs allow_insecure_http).")
	case is[x509.UnknownAuthorityError](err):
		return failure.WithHint("Set ca_file on the source, or --ca-file, to the certificate of the authority that signed the server's.")
	case is[x509.HostnameError](err):
		return failure.WithHint("Use a host name that the server's certificate lists. Through a tunnel, give that name in tls_server_name or --tls-server-name.")
	case is[*tls.CertificateVerificationError](err):
		return failure.WithHint("Check the server's certificate and this machine's clock.")
	case strings.Contains(reason, "remote error: tls:"): // the type of an alert is not exported
		return failure.WithHint("If the server wants a client certificate, set cert_file and key_file to one that it trusts.")
	}
	return nil
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func (c *Client) bodyError(err error, request Request) error {
	switch {
	case errors.Is(err, errTooLarge):
		return fault.New(fault.ResponseTooLarge, "the answer from %s is larger than %s", c.base.Host, humanize.IBytes(uint64(request.MaxBytes))).
			WithHint("Ask for less, or raise max_response_bytes.")
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.RequestTimeout, "the answer from %s stalled and was not complete within %s", c.base.Host, request.Timeout).
			WithHint("Try again, ask for less, or raise the timeout.")
	}
	return fault.New(fault.ConnectionFailed, "the answer from %s was cut short or damaged: %s", c.base.Host, Excerpt(err.Error())).
		WithHint("Try again, and check the server and any proxy in front of it.")
}
