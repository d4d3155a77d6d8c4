package config

import (
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
)

func TestAccessBesideAURL(t *testing.T) {
	t.Setenv("SEARCHOPS_USERNAME", "")
	t.Setenv("SEARCHOPS_PASSWORD", "")
	for _, test := range []struct{ token, given, want string }{
		{"", "", AuthNone}, {"abc", "", AuthBearer}, {"ApiKey abc", "", AuthAPIKey}, {"abc", AuthAPIKey, AuthAPIKey}, {"abc", AuthNone, AuthNone},
	} {
		t.Setenv("SEARCHOPS_TOKEN", test.token)
		c, err := Access{Auth: test.given}.connection("https://logs.eu-west-1.es.amazonaws.com")
		if err != nil || c.Auth != test.want || (c.auth == nil) != (test.want == AuthNone) {
			t.Errorf("%+v gives %q, %v", test, c.Auth, err)
		}
	}
	if _, err := (Access{Auth: "hunter2"}).connection("https://a.example"); !fault.Is(err, fault.InvalidParameter) {
		t.Errorf("an unknown kind gives %v", err)
	}
}

func TestATunnelIsSignedForTheHostBehindIt(t *testing.T) {
	const url, host = "https://localhost:9443", "abc.aoss.eu-north-1.on.aws"
	c, err := Access{Auth: AuthSigV4, CAFile: "ca.pem", TLSServerName: host}.connection(url)
	if options := c.Options(url); err != nil || c.AWSRegion != "eu-north-1" || c.AWSService != "aoss" || options.ServerName != host || options.CAFile != "ca.pem" {
		t.Errorf("got %+v, %v", c, err)
	}
}
