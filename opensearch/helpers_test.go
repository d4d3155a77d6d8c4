package opensearch_test

import (
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

func connect(t testing.TB, connection safehttp.Options, options opensearch.Options) *opensearch.Provider {
	t.Helper()
	client, err := safehttp.New(connection)
	if err != nil {
		t.Fatal(err)
	}
	options.Zone = time.UTC
	provider := opensearch.New(client, options)
	t.Cleanup(func() { provider.Close() })
	return provider
}

func direct(t testing.TB) *opensearch.Provider {
	t.Helper()
	return connect(t, safehttp.Options{BaseURL: opensearchtest.URL(t)}, opensearch.Options{})
}
