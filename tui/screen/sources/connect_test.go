package sources

import (
	"testing"
)

func TestANameIsTakenFromTheURL(t *testing.T) {
	for url, want := range map[string]string{"https://search.example.com:9200": "search", "http://127.0.0.1:9200": "main", "https://[fe80::1]": "main", "": "main"} {
		if got := nameFrom(url); got != want {
			t.Errorf("%s gives %q", url, got)
		}
	}
}
