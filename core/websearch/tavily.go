package websearch

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/safehttp"
)

// Query is the body of a search. What is left empty comes from the configuration.
type Query struct {
	Text          string `json:"query"`
	Depth         string `json:"search_depth"`
	Topic         string `json:"topic,omitempty"`
	MaxResults    int    `json:"max_results"`
	IncludeAnswer *bool  `json:"include_answer"`
}

// tavily sends each request once: the pool decides what is tried next.
type tavily struct {
	*safehttp.Client
	projectID string
}

// connect is the only way to the network, and is shut unless web search is enabled.
func (p *Pool) connect() (tavily, []key, error) {
	if !p.web.Enabled {
		return tavily{}, nil, fault.New(fault.ConfigurationInvalid, "web search is off, so nothing was sent").
			WithHint("To send queries to Tavily, put enabled = true under [web] in the configuration.")
	}
	keys, err := p.keys()
	if err != nil {
		return tavily{}, nil, err
	}
	client, err := safehttp.New(safehttp.Options{BaseURL: p.web.BaseURL, AllowInsecureHTTP: p.web.AllowInsecureHTTP, Timeout: p.web.Timeout, Attempts: 1})
	return tavily{client, p.web.ProjectID}, keys, err
}

// search goes keyless for a key with no value.
func (t tavily) search(ctx context.Context, k key, query Query) (*safehttp.Response, error) {
	body, err := json.Marshal(query)
	if err != nil {
		return nil, err
	}
	return t.Do(ctx, safehttp.Request{Method: http.MethodPost, Path: []string{"search"}, Header: t.header(k), Body: body})
}

func (t tavily) usage(ctx context.Context, k key) (*safehttp.Response, error) {
	return t.Do(ctx, safehttp.Request{Path: []string{"usage"}, Header: t.header(k)})
}

func (t tavily) header(k key) http.Header {
	header := http.Header{}
	if k.value == "" {
		header.Set("X-Tavily-Access-Mode", "keyless")
		return header
	}
	header.Set("Authorization", "Bearer "+k.value)
	if t.projectID != "" {
		header.Set("X-Project-ID", t.projectID)
	}
	return header
}

// refusal explains an answer that is not a success.
func (t tavily) refusal(response *safehttp.Response) *fault.Error {
	// Keyed and keyless requests fail in different shapes; in any other, the body is quoted.
	var body struct {
		Detail struct{ Error string }
		Error  struct {
			Message    string
			RetryAfter json.Number `json:"retry_after_seconds"`
		}
	}
	_ = json.Unmarshal(response.Body, &body)
	failure := t.StatusError(response, cmp.Or(body.Detail.Error, body.Error.Message))
	switch response.Status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		failure.Code, failure.Hint = fault.QueryRejected, "Shorten or reword the query, and check its options; another key would not help."
	case http.StatusUnauthorized:
		failure.Hint = "Add a key that works with `searchops web keys add`; keys come from app.tavily.com."
	case http.StatusForbidden:
		failure.Hint = "The service forbids this request, whichever key is used. Check base_url and the account, or look elsewhere."
	case statusPlanLimit, statusSpendingLimit:
		failure.Code, failure.Hint = fault.RateLimited, "Raise the limit at app.tavily.com and run `searchops web keys test`, or add another key."
	}
	if wait, err := body.Error.RetryAfter.Float64(); err == nil && wait > 0 {
		failure.Code = fault.RateLimited
		return failure.WithHint("Keyless searches are used up for %.0f seconds.", wait)
	}
	return failure
}

// answer is what a search returns, as far as it is used.
type answer struct {
	Answer  string
	Results []struct {
		Title, URL, Content string
		Score               float64
		PublishedDate       string `json:"published_date"`
	}
	// ResponseTime is quoted in some answers.
	ResponseTime json.Number `json:"response_time"`
}

func decodeAnswer(response *safehttp.Response) (*answer, *fault.Error) {
	var a answer
	if json.Unmarshal(response.Body, &a) != nil || a.Results == nil {
		return nil, fault.New(fault.InvalidJSON, "the search service answered with something other than search results").WithHint("Check base_url under [web].")
	}
	return &a, nil
}
