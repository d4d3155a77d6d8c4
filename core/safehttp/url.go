package safehttp

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core/fault"
)

// ParseBase checks a base URL against the transport policy. Its errors never
// repeat the URL, which may hold a password.
func ParseBase(raw string, allowInsecureHTTP bool) (*url.URL, error) {
	refuse := func(message, hint string) (*url.URL, error) {
		return nil, fault.New(fault.ConfigurationInvalid, "the URL %s", message).WithHint("%s", hint)
	}
	const form = "Write it like https://search.example.com:9200."
	base, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err == nil && base.User != nil, err != nil && strings.Contains(raw, "@"):
		return refuse("holds a user name or password", "Take them out. A configured source has auth and credential references; --url reads SEARCHOPS_USERNAME and SEARCHOPS_PASSWORD.")
	case !strings.Contains(raw, "://") || err == nil && base.Scheme != "http" && base.Scheme != "https":
		return refuse("does not start with https:// or http://", form)
	case err != nil || base.Hostname() == "" || !validPort(base.Port()):
		return refuse("has no valid host and port", form)
	case strings.ContainsAny(raw, "?#"):
		return refuse("has a query or a fragment", "Give the base of the API alone. "+form)
	case base.Scheme == "http" && !allowInsecureHTTP && !loopback(base):
		return refuse("is plain HTTP to another machine", "Use https://, or set allow_insecure_http = true on a configured source.")
	}
	return base, nil
}

// ParseServerName checks a ServerName for a base URL, and gives its host without the port.
func ParseServerName(name, baseURL string) (host string, err error) {
	server, err := url.Parse("https://" + name)
	if err != nil || server.Host != name || server.Hostname() == "" || !validPort(server.Port()) {
		return "", fault.New(fault.ConfigurationInvalid, "the TLS server name is not a host").
			WithHint("Give the name in the server's certificate, without https:// or a path, like search.example.com.")
	}
	if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(baseURL)), "https://") {
		return "", fault.New(fault.ConfigurationInvalid, "a TLS server name is set for a URL without TLS").WithHint(useHTTPSHint)
	}
	return server.Hostname(), nil
}

func validPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil && n > 0
}

func loopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || err == nil && address.IsLoopback()
}

// resolve appends path segments to the base. A slash is refused, not escaped,
// because proxies decode it before they route.
func resolve(base *url.URL, segments []string, query url.Values) (string, error) {
	target := base.String()
	for _, segment := range segments {
		if name, _, _ := strings.Cut(segment, ";"); strings.Trim(name, ".") == "" || strings.ContainsAny(segment, `/\`) || strings.ContainsFunc(segment, unicode.IsControl) {
			return "", fault.New(fault.InvalidParameter, "%q cannot be part of a request path", segment).
				WithHint("Give a plain name, without slashes.")
		}
		target = strings.TrimRight(target, "/") + "/" + url.PathEscape(segment)
	}
	if len(query) > 0 {
		target += "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
	}
	return target, nil
}
