package opensearch_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// These tests put a proxy in front of the real server, to imitate what Elasticsearch and the security plugin are documented to do.

func TestElasticsearchCallsMatchOnlyTextText(t *testing.T) {
	t.Parallel()
	s := newShipper(*firstSeed)
	shapes["look-alikes"](s)
	lines := s.bytes()
	proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		recorder := httptest.NewRecorder()
		server.ServeHTTP(recorder, r)
		body := recorder.Body.String()
		if strings.HasSuffix(r.URL.Path, "/_field_caps") {
			body = strings.ReplaceAll(body, "match_only_text", "text")
		}
		answer(w, recorder.Code, body)
	})
	agrees(t, at(t, proxy.URL), opensearchtest.Load(t, opensearchtest.ECS, lines), take(t, fileOf(t, lines), errorsOf("")))
	for _, request := range proxy.Requests() {
		if strings.Contains(request.Body, "match_phrase") {
			t.Fatalf("a phrase, which loads every document, was sent: %.300s", request.Body)
		}
	}
}

func TestAnIndexWithoutSequenceNumbers(t *testing.T) {
	t.Parallel()
	lines := ecsLines(incident(*firstSeed))
	proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.Contains(bodyOf(r), "_seq_no") {
			answer(w, http.StatusBadRequest, `{"error":{"type":"illegal_argument_exception","reason":"Cannot query field [_seq_no] when sequence numbers are disabled"}}`)
			return
		}
		server.ServeHTTP(w, r)
	})
	index, cluster := opensearchtest.Load(t, opensearchtest.Dynamic, lines), at(t, proxy.URL)
	census := agrees(t, cluster, index, take(t, fileOf(t, lines), errorsOf("")))
	tied := add(t, opensearchtest.Name(), opensearchtest.Dynamic, []byte(strings.Repeat(string(documents(`"message":"a"`)), 4)))
	same(t, "pages of one time", "aaaa", pages(t, cluster, logs.Search{Query: in(tied)}))
	describesItsPatterns(t, census)
}

func TestAMaskedFieldIsNotTakenForNoEvents(t *testing.T) {
	t.Parallel()
	const digest = "8f434346648f6b96df89dda901c5176b10a6d83961dd3c1ac88b59b2dc327aa4"
	index := load(t, opensearchtest.Keywords, `"level":"`+digest+`","user":"`+digest+`","message":"a"`)
	// A masked field shows digests as its values, and has no terms to search.
	proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Body = io.NopCloser(strings.NewReader(strings.ReplaceAll(bodyOf(r), digest, strings.Repeat("0", len(digest)))))
		server.ServeHTTP(w, r)
	})
	for _, filter := range []logs.Filter{isError, logs.Equals{Field: "user", Value: "bob"}} {
		caveats(t, search(t, at(t, proxy.URL), in(index, filter)).Coverage, true, "field_masked")
	}
	caveats(t, search(t, direct(t), in(index, logs.Equals{Field: "user", Value: "bob"})).Coverage, false)
}

// The action group "read" allows searches, field lists and the mappings of fields, and here only on one index.
func TestAnAccountLimitedToItsOwnIndex(t *testing.T) {
	t.Parallel()
	index := load(t, properties(`"password":{"type":"keyword"},"pw":{"type":"alias","path":"password"}`), `"level":"error","version":"v1","message":"Disk full"`)
	allowed := regexp.MustCompile("^/" + index + "/(_search|_field_caps|_mapping/field/.+)$")
	proxy := opensearchtest.NewProxy(t, gate(http.StatusForbidden, func(r *http.Request) bool { return allowed.MatchString(r.URL.Path) }))
	cluster := connect(t, safehttp.Options{BaseURL: proxy.URL}, opensearch.Options{DefaultIndex: index})
	investigates(t, cluster, "")
	indices, err := cluster.Indices(t.Context(), "")
	_, status := cluster.Status(t.Context())
	if err := errors.Join(err, status); err != nil || len(indices) != 1 || indices[0].Name != index {
		t.Errorf("got %+v, %v", indices, err)
	}
	_, err = cluster.Aggregate(t.Context(), logs.Aggregation{Query: in(""), GroupBy: "pw", Limit: 1})
	fails(t, err, fault.InvalidParameter, "secret field")
}
