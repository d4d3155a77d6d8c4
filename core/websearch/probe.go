package websearch

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/safehttp"
)

// Verdict is the outcome of testing a key, with its state afterwards.
type Verdict struct {
	Key
	Works  bool   `json:"works"`
	Detail string `json:"detail"`
	// Error says why the key could not be shown to work.
	Error *fault.Error `json:"error,omitempty"`
}

// Test asks the service about the named key, or for "" about every key that is
// set. One that works is active again, whatever stood against it.
func (p *Pool) Test(ctx context.Context, name string) ([]Verdict, error) {
	service, keys, err := p.connect()
	if err != nil {
		return nil, err
	}
	defer service.Close()
	if name != "" {
		named, err := find(keys, name)
		if err != nil {
			return nil, err
		}
		keys = []key{named}
	}
	if keys = slices.DeleteFunc(keys, func(k key) bool { return k.value == "" }); len(keys) == 0 {
		return nil, fault.New(fault.CredentialUnavailable, "there is no key to test").WithHint("Add one with `searchops web keys add`.")
	}
	verdicts := make([]Verdict, len(keys))
	for i, k := range keys {
		if verdicts[i], err = p.test(ctx, service, k); err != nil {
			return nil, err
		}
	}
	return verdicts, nil
}

func (p *Pool) test(ctx context.Context, service tavily, k key) (Verdict, error) {
	response, detail, err := p.probe(ctx, service, k)
	if ctx.Err() != nil {
		return Verdict{}, ctx.Err()
	}
	if err == nil {
		if _, err := p.record(ctx, k, response, true); err != nil {
			return Verdict{}, fault.New(fault.StorageFailed, "cannot record the outcome of the test: %v", err).WithHint("Check that %s is yours and writable.", p.dataDir)
		}
		if !response.OK() {
			err = service.refusal(response)
		}
	}
	verdict := Verdict{Key: p.describe(k, p.readLedger()), Works: err == nil, Detail: detail}
	if err != nil {
		verdict.Error, verdict.Detail = fault.From(err), err.Error()
	}
	return verdict, nil
}

// probe asks for the key's usage, which needs no search. That does not show that
// a suspended or spent key works, so one of those gets the cheapest search.
func (p *Pool) probe(ctx context.Context, service tavily, k key) (response *safehttp.Response, detail string, err error) {
	if p.describe(k, p.readLedger()).State != Exhausted {
		if response, err = service.usage(ctx, k); err != nil || response.Status == http.StatusUnauthorized {
			return response, "", err
		}
		if detail, hasCredit := credits(response); hasCredit {
			return response, detail, nil
		}
	}
	response, err = service.search(ctx, k, Query{Text: "test", Depth: "basic", MaxResults: 1, IncludeAnswer: new(false)})
	if err == nil && response.OK() {
		if _, failure := decodeAnswer(response); failure != nil {
			return nil, "", failure
		}
	}
	return response, "a search worked, and cost one credit", err
}

func credits(response *safehttp.Response) (detail string, hasCredit bool) {
	var usage struct {
		Key     struct{ Usage, Limit *float64 }
		Account struct {
			Usage *float64 `json:"plan_usage"`
			Limit *float64 `json:"plan_limit"`
		}
	}
	if !response.OK() || json.Unmarshal(response.Body, &usage) != nil || usage.Key.Usage == nil {
		return "", false
	}
	below := func(used, limit *float64) bool { return used == nil || limit == nil || *used < *limit }
	detail = fmt.Sprintf("%.0f credits used", *usage.Key.Usage)
	if usage.Key.Limit != nil {
		detail += fmt.Sprintf(" of %.0f", *usage.Key.Limit)
	}
	return detail, below(usage.Key.Usage, usage.Key.Limit) && below(usage.Account.Usage, usage.Account.Limit)
}
