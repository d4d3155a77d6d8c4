package safehttp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
)

func newTransport(options Options) (*http.Transport, error) {
	tlsConfig, err := newTLSConfig(options)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:        tlsConfig,
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true, // readBody inflates, under its cap
		MaxIdleConnsPerHost:    idlePerHost,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	if options.Proxy != "" {
		proxy, err := ParseProxy(options.Proxy)
		if err != nil {
			return nil, err
		}
		transport.Proxy = http.ProxyURL(proxy)
	}
	return transport, nil
}

// ParseProxy checks a proxy's URL. Its errors never repeat it.
func ParseProxy(raw string) (*url.URL, error) {
	proxy, err := url.Parse(raw)
	if err != nil || proxy.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, fault.New(fault.ConfigurationInvalid, "the proxy is not an http, https or socks5 URL").
			WithHint("Write it like http://proxy.example.com:3128.")
	}
	if proxy.User != nil {
		return nil, fault.New(fault.ConfigurationInvalid, "the proxy URL holds a user name or password").
			WithHint("Give a proxy that needs a login in HTTPS_PROXY instead.")
	}
	return proxy, nil
}

func newTLSConfig(options Options) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if options.ServerName != "" {
		var err error
		if config.ServerName, err = ParseServerName(options.ServerName, options.BaseURL); err != nil {
			return nil, err
		}
	}
	if options.CAFile != "" {
		const hint = "Point ca_file or --ca-file at the authority's certificate in PEM form."
		pem, err := os.ReadFile(options.CAFile)
		if err != nil {
			return nil, fault.New(fault.ConfigurationInvalid, "cannot read ca_file: %v", err).WithHint(hint)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fault.New(fault.ConfigurationInvalid, "ca_file %s holds no certificate", options.CAFile).WithHint(hint)
		}
	}
	if options.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(options.CertFile, cmp.Or(options.KeyFile, options.CertFile))
		if err != nil {
			return nil, fault.New(fault.ConfigurationInvalid, "cannot load the client certificate: %v", err).
				WithHint("Point cert_file and key_file at a certificate and its unencrypted key, both in PEM form.")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
