package opensearch_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

func oneError(t *testing.T) string {
	t.Helper()
	return load(t, opensearchtest.Dynamic, `"level":"error","version":"v1","trace_id":"4bf92f3577b34da6","message":"Disk full"`)
}

func investigates(t *testing.T, cluster logs.Provider, index string) {
	t.Helper()
	found, err := investigate.Run(t.Context(), cluster, investigate.Request{Query: in(index, logs.Equals{Field: "version", Value: "v1"}), Level: logs.Warn})
	if err != nil || !found.Summary.Complete || len(found.Evidence) != 1 || found.Evidence[0].Sample.Message != "Disk full" {
		t.Errorf("got %+v, %v", found, err)
	}
}

// gate lets a request through if it is allowed, and else answers with the status.
func gate(status int, allowed func(*http.Request) bool) opensearchtest.Intercept {
	return func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !allowed(r) {
			answer(w, status, `{"error":{"type":"security_exception","reason":"no permissions"}}`)
			return
		}
		r.Header.Del("Authorization")
		server.ServeHTTP(w, r)
	}
}

func searching(r *http.Request) bool {
	return strings.HasSuffix(r.URL.Path, "/_search") || strings.HasSuffix(r.URL.Path, "/_field_caps")
}

func TestSearchRightsAreEnough(t *testing.T) {
	t.Parallel()
	index := oneError(t)
	for status, warning := range map[int]string{http.StatusForbidden: "permission_denied", http.StatusNotFound: "not_offered"} {
		cluster := connect(t, safehttp.Options{BaseURL: opensearchtest.NewProxy(t, gate(status, searching)).URL}, opensearch.Options{DefaultIndex: index})
		investigates(t, cluster, index+"*")
		same(t, "listed", "index", listed(t, cluster, index))
		if schema, err := cluster.Schema(t.Context(), index); err != nil || len(schema.Types) != 5 {
			t.Errorf("got %+v, %v", schema, err)
		}
		state, err := cluster.Status(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		caveats(t, logs.Coverage{Warnings: state.Warnings}, false, warning)
		if status == http.StatusForbidden {
			_, err := cluster.RawMapping(t.Context(), index)
			fails(t, err, fault.PermissionDenied, "no permissions")
			same(t, "names the permission", true, strings.Contains(state.Warnings[0].Message, "cluster:monitor/health"))
		}
	}
}

func TestAnAccountOrServerThatCannotSearch(t *testing.T) {
	t.Parallel()
	for status, code := range map[int]fault.Code{401: fault.AuthenticationFailed, 403: fault.PermissionDenied, 404: fault.HTTPError} {
		proxy := opensearchtest.NewProxy(t, gate(status, func(*http.Request) bool { return false }))
		cluster := connect(t, safehttp.Options{BaseURL: proxy.URL}, opensearch.Options{DefaultIndex: "logs"})
		_, err := cluster.Status(t.Context())
		for _, err := range append(everyCall(t.Context(), cluster, "logs"), err) {
			fails(t, err, code, "")
		}
	}
}

func TestLoginsAndAPathPrefix(t *testing.T) {
	t.Parallel()
	index, token := oneError(t), secret(t, "open-sesame-1234")
	for header, auth := range map[string]safehttp.Auth{
		"Basic cmVhZGVyOm9wZW4tc2VzYW1lLTEyMzQ=": safehttp.Basic{Username: "reader", Password: token},
		"Bearer open-sesame-1234":                safehttp.Bearer(token),
		"ApiKey open-sesame-1234":                safehttp.APIKey(token),
	} {
		proxy := opensearchtest.NewProxy(t, gate(http.StatusUnauthorized, func(r *http.Request) (prefixed bool) {
			r.URL.Path, prefixed = strings.CutPrefix(r.URL.Path, "/team/search")
			return prefixed && r.Header.Get("Authorization") == header
		}))
		cluster := connect(t, safehttp.Options{BaseURL: proxy.URL + "/team/search/", Auth: auth}, opensearch.Options{})
		_, status := cluster.Status(t.Context())
		if err := errors.Join(append(everyCall(t.Context(), cluster, index), status)...); err != nil {
			t.Errorf("%s: %v", header, err)
		}
	}
}

// issue makes a certificate for loopback, signed by parent or by itself, and writes it to a file with its key.
func issue(t *testing.T, parent *tls.Certificate) (tls.Certificate, string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	if parent == nil {
		template.IsCA, template.BasicConstraintsValid, template.Subject.CommonName = true, true, "test authority"
		parent = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, issueErr := x509.CreateCertificate(rand.Reader, template, parent.Leaf, key.Public(), parent.PrivateKey)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	pair, pairErr := tls.X509KeyPair(both, both)
	path := filepath.Join(t.TempDir(), "pair.pem")
	if err := errors.Join(issueErr, keyErr, pairErr, os.WriteFile(path, both, 0o600)); err != nil {
		t.Fatal(err)
	}
	return pair, path
}

func TestAPrivateAuthorityAndAClientCertificate(t *testing.T) {
	t.Parallel()
	index := oneError(t)
	authority, caFile := issue(t, nil)
	server, _ := issue(t, &authority)
	_, certFile := issue(t, &authority)
	proxy := opensearchtest.NewUnstartedProxy(t, nil)
	proxy.TLS = &tls.Config{Certificates: []tls.Certificate{server}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(), MaxVersion: tls.VersionTLS12}
	proxy.TLS.ClientCAs.AddCert(authority.Leaf)
	proxy.StartTLS()
	for _, lacking := range []safehttp.Options{{BaseURL: proxy.URL, CertFile: certFile, KeyFile: certFile}, {BaseURL: proxy.URL, CAFile: caFile}} {
		_, err := connect(t, lacking, opensearch.Options{}).Status(t.Context())
		fails(t, err, fault.TLSFailed, "")
	}
	same(t, "requests without trust", 0, len(proxy.Requests()))
	investigates(t, connect(t, safehttp.Options{BaseURL: proxy.URL, CAFile: caFile, CertFile: certFile, KeyFile: certFile}, opensearch.Options{}), index)
}

// signedFor signs again what arrived, as Amazon's gateway does.
func signedFor(service string, keys aws.Credentials) func(*http.Request) bool {
	signedHeaders := regexp.MustCompile(`SignedHeaders=([^,]+)`)
	return func(r *http.Request) bool {
		names := signedHeaders.FindStringSubmatch(r.Header.Get("Authorization"))
		when, dateErr := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
		again, err := http.NewRequestWithContext(r.Context(), r.Method, "http://"+r.Host+r.RequestURI, nil)
		if names == nil || dateErr != nil || err != nil {
			return false
		}
		for name := range strings.SplitSeq(names[1], ";") {
			again.Header.Set(name, r.Header.Get(name))
		}
		again.Header.Del("Host")
		digest := sha256.Sum256([]byte(bodyOf(r)))
		payload := hex.EncodeToString(digest[:])
		return signer.NewSigner().SignHTTP(r.Context(), keys, again, payload, service, "eu-west-1", when) == nil &&
			again.Header.Get("Authorization") == r.Header.Get("Authorization") && r.Header.Get("X-Amz-Content-Sha256") == payload
	}
}

func TestSigV4(t *testing.T) {
	index, keys := oneError(t), aws.Credentials{AccessKeyID: "TESTID", SecretAccessKey: "test-signing-value"}
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "",
		"AWS_ACCESS_KEY_ID": keys.AccessKeyID, "AWS_SECRET_ACCESS_KEY": keys.SecretAccessKey, "AWS_SESSION_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
	for service, other := range map[string]string{"es": "aoss", "aoss": "es"} {
		proxy := opensearchtest.NewProxy(t, gate(http.StatusForbidden, signedFor(service, keys)))
		as := func(service string) *opensearch.Provider {
			return connect(t, safehttp.Options{BaseURL: proxy.URL, Auth: &safehttp.SigV4{Service: service, Region: "eu-west-1"}}, opensearch.Options{})
		}
		investigates(t, as(service), index+"*,"+index)
		_, err := as(other).Schema(t.Context(), index)
		fails(t, err, fault.PermissionDenied, "")
	}
}
