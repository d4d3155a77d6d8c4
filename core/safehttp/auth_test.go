package safehttp

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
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

	"github.com/searchops-dev/searchops/core/credential"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
)

func TestCredentialsAreSentAndNeverEchoed(t *testing.T) {
	secret := &credential.Secret{Ref: "TEST_SECRET"}
	for _, c := range []struct {
		auth          Auth
		value, header string
		want          string
	}{
		{Basic{Username: "bob", Password: secret}, "canary-1", "Authorization", "Basic Ym9iOmNhbmFyeS0x"},
		{Bearer(secret), "Bearer canary-2\n", "Authorization", "Bearer canary-2"},
		{APIKey(secret), "id:canary-3", "Authorization", "ApiKey aWQ6Y2FuYXJ5LTM="},
		{Token{Header: "X-Key", Secret: secret}, "canary-4", "X-Key", "canary-4"},
	} {
		onWire := c.want[strings.LastIndex(c.want, " ")+1:]
		client := serve(t, Options{Auth: c.auth}, func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get(c.header); got != c.want {
				t.Errorf("sent %q, want %q", got, c.want)
			}
			http.Error(w, "I do not know "+onWire, http.StatusUnauthorized)
		})
		t.Setenv(secret.Ref, "")
		_, err := client.Do(t.Context(), Request{})
		wantFault(t, err, fault.CredentialUnavailable, secret.Ref)

		t.Setenv(secret.Ref, c.value)
		response, err := client.Do(t.Context(), Request{})
		if err != nil {
			t.Fatal(err)
		}
		wantFault(t, client.StatusError(response, ""), fault.AuthenticationFailed, "I do not know "+redact.Mask)
	}
}

func TestTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, MaxVersion: tls.VersionTLS12}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	plain := httptest.NewServer(nil)
	defer plain.Close()

	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	pair := filepath.Join(t.TempDir(), "pair.pem")
	content := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(pair, append(content, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600); err != nil {
		t.Fatal(err)
	}
	if response, err := client(t, Options{BaseURL: server.URL, CAFile: pair, CertFile: pair}).Do(t.Context(), Request{}); err != nil || !response.OK() {
		t.Error(response, err)
	}
	for words, options := range map[string]Options{
		"ca_file":              {BaseURL: server.URL},
		"cert_file":            {BaseURL: server.URL, CAFile: pair},
		"host name":            {BaseURL: strings.Replace(server.URL, "127.0.0.1", "localhost", 1), CAFile: pair},
		"speaks HTTPS":         {BaseURL: strings.Replace(server.URL, "https", "http", 1)},
		"does not speak HTTPS": {BaseURL: strings.Replace(plain.URL, "http", "https", 1)},
	} {
		_, err := client(t, options).Do(t.Context(), Request{})
		wantFault(t, err, fault.TLSFailed, words)
	}
	_, err = New(Options{BaseURL: server.URL, CAFile: pair + ".missing"})
	wantFault(t, err, fault.ConfigurationInvalid, "ca_file")
}

// signature works out Signature Version 4 from what reached the server, without the SDK.
func signature(r *http.Request, secret, scope, signedHeaders string) string {
	body, _ := io.ReadAll(r.Body)
	r.Header.Set("Host", r.Host)
	canonical := fmt.Sprintf("%s\n%s\n%s\n", r.Method, strings.ReplaceAll(r.URL.EscapedPath(), "%", "%25"), r.URL.RawQuery)
	for name := range strings.SplitSeq(signedHeaders, ";") {
		canonical += name + ":" + r.Header.Get(name) + "\n"
	}
	canonical += fmt.Sprintf("\n%s\n%x", signedHeaders, sha256.Sum256(body))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(canonical)))
	key := []byte("AWS4" + secret)
	for _, part := range append(strings.Split(scope, "/"), toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("%x", key)
}

func TestSigV4(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "",
		"AWS_ACCESS_KEY_ID": "TESTID", "AWS_SECRET_ACCESS_KEY": "test-signing-value", "AWS_SESSION_TOKEN": "test-session-value",
	} {
		t.Setenv(name, value)
	}
	for _, service := range []string{"es", "aoss"} {
		header := regexp.MustCompile(`Credential=TESTID/(\d+/eu-west-1/` + service + `/aws4_request), SignedHeaders=(\S+), Signature=(\w+)`)
		c := serve(t, Options{Auth: &SigV4{Service: service, Region: "eu-west-1"}}, func(_ http.ResponseWriter, r *http.Request) {
			parts := header.FindStringSubmatch(r.Header.Get("Authorization"))
			if parts == nil || parts[3] != signature(r, "test-signing-value", parts[1], parts[2]) ||
				!strings.Contains(parts[2], "x-amz-content-sha256;x-amz-date;x-amz-security-token") || strings.Contains(parts[2], "content-length") {
				t.Errorf("badly signed: %v", r.Header)
			}
		})
		request := Request{Method: http.MethodPost, Path: []string{"logs-*,b", "_search"}, Query: map[string][]string{"q": {"a b*"}}, Body: []byte("{}")}
		if _, err := c.Do(t.Context(), request); err != nil {
			t.Error(err)
		}
	}
	if got := redact.Text("test-signing-value test-session-value"); strings.Contains(got, "test") {
		t.Errorf("the keys are not registered: %s", got)
	}
	c := serve(t, Options{Auth: &SigV4{Service: "es", Region: "eu-west-1", Profile: "missing"}}, func(http.ResponseWriter, *http.Request) { t.Error("sent unsigned") })
	_, err := c.Do(t.Context(), Request{})
	wantFault(t, err, fault.CredentialUnavailable, "aws_profile")
}
