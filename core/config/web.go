package config

import (
	"cmp"
	"time"

	"github.com/searchops-dev/searchops/core/credential"
	"github.com/searchops-dev/searchops/core/safehttp"
)

// SearchDepths lists the values of search_depth.
var SearchDepths = []string{"ultra-fast", "fast", "basic", "advanced"}

// Web configures web search, which is off unless Enabled.
type Web struct {
	Enabled       bool     `toml:"enabled"`
	BaseURL       string   `toml:"base_url"`
	KeyRefs       []string `toml:"key_refs"`
	SearchDepth   string   `toml:"search_depth"`
	MaxResults    int      `toml:"max_results"`
	IncludeAnswer *bool    `toml:"include_answer"`
	ProjectID     string   `toml:"project_id"`
	// Timeout bounds one attempt, and CallTimeout a search with all its attempts.
	Timeout           time.Duration `toml:"timeout"`
	CallTimeout       time.Duration `toml:"call_timeout"`
	AllowInsecureHTTP bool          `toml:"allow_insecure_http"`
}

func (w *Web) settle(config *Config, check *checker) {
	w.BaseURL = cmp.Or(w.BaseURL, "https://api.tavily.com")
	w.AllowInsecureHTTP = w.AllowInsecureHTTP || config.AllowInsecureHTTP
	_, err := safehttp.ParseBase(w.BaseURL, w.AllowInsecureHTTP)
	check.passes("base_url", err)
	check.atMost("key_refs", len(w.KeyRefs), maxKeyRefs, "references")
	for _, ref := range w.KeyRefs {
		check.passes("key_refs", credential.CheckRef(ref))
	}
	w.SearchDepth = cmp.Or(w.SearchDepth, "basic")
	check.oneOf("search_depth", w.SearchDepth, SearchDepths...)
	webResults.settle(check, "max_results", &w.MaxResults)
	w.IncludeAnswer = cmp.Or(w.IncludeAnswer, new(true))
	check.text("project_id", w.ProjectID, maxNameRunes)
	webTimeout.settle(check, "timeout", &w.Timeout)
	w.CallTimeout = cmp.Or(w.CallTimeout, max(webCallTimeout.preset, w.Timeout))
	webCallTimeout.settle(check, "call_timeout", &w.CallTimeout)
	if w.CallTimeout < w.Timeout {
		check.refuse("call_timeout", "is shorter than timeout", "Lower timeout (15s unless set), or raise call_timeout.")
	}
}
