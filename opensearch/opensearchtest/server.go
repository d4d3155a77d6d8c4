// Package opensearchtest loads events into the real server that
// SEARCHOPS_TEST_OPENSEARCH_URL names, and puts a proxy in front of it.
package opensearchtest

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

// The mappings of an index, as Create and Load take them.
const (
	// Dynamic is the server's default: text with a keyword of up to 256 characters.
	Dynamic = `{}`
	// ECS has keywords everywhere and a match_only_text message, as Beats templates do.
	ECS = `{"dynamic_templates":[{"strings":{"match_mapping_type":"string","mapping":{"type":"keyword"}}}],
		"properties":{"message":{"type":"match_only_text"}}}`
	// Keywords has no analysed field at all.
	Keywords = `{"dynamic_templates":[{"strings":{"match_mapping_type":"string","mapping":{"type":"keyword"}}}]}`
	// TextOnly has no keyword at all.
	TextOnly = `{"dynamic_templates":[{"strings":{"match_mapping_type":"string","mapping":{"type":"text"}}}]}`
)

// URL gives the server's address, and skips the test if there is none.
func URL(t testing.TB) string {
	t.Helper()
	url := os.Getenv("SEARCHOPS_TEST_OPENSEARCH_URL")
	if url == "" {
		t.Skip("SEARCHOPS_TEST_OPENSEARCH_URL is not set")
	}
	return strings.TrimSuffix(url, "/")
}

// RemoteURL gives the address of a second server, and skips the test if there is none.
func RemoteURL(t testing.TB) string {
	t.Helper()
	url := os.Getenv("SEARCHOPS_TEST_OPENSEARCH_REMOTE_URL")
	if url == "" {
		t.Skip("SEARCHOPS_TEST_OPENSEARCH_REMOTE_URL is not set")
	}
	return strings.TrimSuffix(url, "/")
}

// Do sends a request that must succeed, and gives the answer.
func Do(t testing.TB, method, path, body string) []byte {
	t.Helper()
	return DoAt(t, URL(t), method, path, body)
}

// DoAt is Do for the server at a URL.
func DoAt(t testing.TB, url, method, path, body string) []byte {
	t.Helper()
	// Clean-ups run after the test's own context has ended.
	request, err := http.NewRequestWithContext(context.WithoutCancel(t.Context()), method, url+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode/100 != 2 {
		t.Fatalf("%s %s: status %d, %v: %.500s", method, path, response.StatusCode, err, answer)
	}
	return answer
}

// Name gives a name that no other test uses.
func Name() string { return "searchops-test-" + strings.ToLower(rand.Text()[:12]) }

// Create makes an index that is deleted when the test ends. It has two shards
// unless settings, such as `"number_of_shards":1`, are given.
func Create(t testing.TB, index, mapping string, settings ...string) {
	t.Helper()
	if len(settings) == 0 {
		settings = []string{`"number_of_shards":2`}
	}
	settings = append(settings, `"number_of_replicas":0,"refresh_interval":-1,"translog.durability":"async"`)
	Do(t, http.MethodPut, "/"+index, `{"settings":{`+strings.Join(settings, ",")+`},"mappings":`+mapping+`}`)
	t.Cleanup(func() { Do(t, http.MethodDelete, "/"+index+"?ignore_unavailable=true", "") })
}

// Append adds one document for each line of JSON, and makes them searchable.
func Append(t testing.TB, index string, lines []byte) {
	t.Helper()
	var body strings.Builder
	for line := range bytes.Lines(lines) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			body.WriteString("{\"create\":{}}\n" + string(line) + "\n")
		}
	}
	if body.Len() == 0 {
		return
	}
	answer := Do(t, http.MethodPost, "/"+index+"/_bulk?refresh=true&filter_path=items.*.error", body.String())
	if bytes.Contains(answer, []byte("error")) {
		t.Fatalf("the server rejected documents: %.500s", answer)
	}
}

// Load puts lines of JSON into a new index, and gives its name.
func Load(t testing.TB, mapping string, lines []byte) string {
	t.Helper()
	index := Name()
	Create(t, index, mapping)
	Append(t, index, lines)
	return index
}
