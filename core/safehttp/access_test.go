package safehttp

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
)

// awsLogin points the SDK at a file of its own, and gives a function that writes keys to it.
func awsLogin(t *testing.T) (login func(id string)) {
	file := filepath.Join(t.TempDir(), "credentials")
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": file, "AWS_PROFILE": "",
		"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "", "AWS_SESSION_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
	return func(id string) {
		keys := fmt.Sprintf("[default]\naws_access_key_id=%s\naws_secret_access_key=signing-%[1]s\naws_session_token=session-%[1]s\n", id)
		if err := os.WriteFile(file, []byte(keys), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestATunnelUsesTheServersOwnName(t *testing.T) {
	awsLogin(t)("FIRST")
	const name = "example.com" // the test server's certificate lists it, and not localhost
	header := regexp.MustCompile(`Credential=FIRST/(\S+), SignedHeaders=(\S+), Signature=(\w+)`)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		parts := header.FindStringSubmatch(r.Header.Get("Authorization"))
		if r.Host != name || r.TLS.ServerName != name || parts == nil || parts[3] != signature(r, "signing-FIRST", parts[1], parts[2]) {
			t.Errorf("the request is for %s and %s, with %v", r.Host, r.TLS.ServerName, r.Header)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	options := Options{BaseURL: strings.Replace(server.URL, "127.0.0.1", "localhost", 1), CAFile: authority, Auth: &SigV4{Service: "es", Region: "eu-west-1"}}
	for _, options.ServerName = range []string{"", "other.test"} {
		_, err := client(t, options).Do(t.Context(), Request{})
		wantFault(t, err, fault.TLSFailed, "tls_server_name")
	}
	options.ServerName = name
	if response, err := client(t, options).Do(t.Context(), Request{Path: []string{"a"}}); err != nil || !response.OK() {
		t.Error(response, err)
	}
	for _, options.ServerName = range []string{"https://example.com", "example.com/es", "bob@example.com", "example.com:0", "a b"} {
		_, err := New(options)
		wantFault(t, err, fault.ConfigurationInvalid, "certificate")
	}
	_, err := New(Options{BaseURL: "http://localhost:9200", ServerName: name})
	wantFault(t, err, fault.ConfigurationInvalid, "https://")
}

func TestAWSCredentialsThatExpireAreReadAgain(t *testing.T) {
	login := awsLogin(t)
	login("FIRST")
	valid, refusal, sent := "FIRST", `{"message":"The security token included in the request is expired"}`, 0
	auth := &SigV4{Service: "es", Region: "eu-west-1"}
	c := serve(t, Options{Auth: auth}, func(w http.ResponseWriter, r *http.Request) {
		if sent++; r.Header.Get("X-Amz-Security-Token") != "session-"+valid {
			http.Error(w, refusal, http.StatusForbidden)
		}
	})
	ask := func(status, requests int) *Response {
		t.Helper()
		sent = 0
		response, err := c.Do(t.Context(), Request{NoRetry: true})
		if err != nil || response.Status != status || sent != requests {
			t.Fatalf("got %+v, %v after %d requests", response, err, sent)
		}
		return response
	}
	ask(http.StatusOK, 1)
	valid = "SECOND"
	wantFault(t, c.StatusError(ask(http.StatusForbidden, 1), ""), fault.AuthenticationFailed, "Log in again")
	login("SECOND")
	ask(http.StatusOK, 2)

	// A serverless collection gives no reason.
	valid, refusal = "THIRD", `{"status":403}`
	login("THIRD")
	wantFault(t, c.StatusError(ask(http.StatusForbidden, 1), ""), fault.PermissionDenied, "read access")
	auth.loaded = auth.loaded.Add(-reloadInterval)
	ask(http.StatusOK, 2)
}

func TestAmazonHost(t *testing.T) {
	for host, want := range map[string]string{
		"search-logs-abc.eu-west-1.es.amazonaws.com":  "eu-west-1 es",
		"vpc-logs.cn-north-1.es.amazonaws.com.cn:443": "cn-north-1 es",
		"abc.us-east-1.aoss.amazonaws.com":            "us-east-1 aoss",
		"Search-logs-abc.aos.us-east-2.on.aws":        "us-east-2 es",
		"abc.aoss.us-east-2.on.aws":                   "us-east-2 aoss",
		"abc.lambda-url.us-east-2.on.aws":             " ",
		"a.eu-west-1.es.amazonaws.com.example.org":    " ",
		"localhost:9200":                              " ",
	} {
		if region, service := AmazonHost(host); region+" "+service != want {
			t.Errorf("%s gives %q and %q", host, region, service)
		}
	}
}
