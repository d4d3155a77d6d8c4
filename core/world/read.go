// Package world observes JSON status APIs that an administrator has
// configured, keeps snapshots of them and compares those. A caller chooses
// among endpoints, parameters and fields, and cannot express anything else.
package world

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/safehttp"
)

// Request is one reading of an endpoint.
type Request struct {
	Endpoint *config.Endpoint
	Params   map[string]string
	// Fields holds aliases; none means all.
	Fields []string
}

// Read checks the request, and only then fetches the endpoint with GET.
func Read(ctx context.Context, request Request, now func() time.Time) (*Observation, error) {
	endpoint := request.Endpoint
	params, err := Params(endpoint, request.Params)
	if err != nil {
		return nil, err
	}
	aliases, err := request.aliases()
	if err != nil {
		return nil, err
	}
	started := time.Now()
	response, err := fetch(ctx, endpoint, params)
	if err != nil {
		return nil, err
	}
	o := &Observation{
		Source: endpoint.Source.ID, Endpoint: endpoint.ID, ObservedAt: now().UTC().Truncate(time.Microsecond),
		Provenance:    Provenance{Method: http.MethodGet, URL: endpoint.URL(), Params: params},
		BytesReceived: len(response.Body), LatencyMs: time.Since(started).Milliseconds(), HTTPStatus: response.Status,
		TruncationReasons: []string{}, Warnings: []fault.Warning{},
	}
	if len(params) > 0 {
		o.Provenance.URL += "?" + queryValues(params).Encode()
	}
	redact.Value(&o.Provenance)
	body := bytes.TrimPrefix(response.Body, []byte("\uFEFF"))
	if !json.Valid(body) {
		return nil, fault.New(fault.InvalidJSON, "%s answered HTTP %d with %d bytes that are not JSON", endpoint, response.Status, len(body)).
			WithHint("Check the endpoint's path; it has to return one JSON document.")
	}
	// The whole document is redacted before a pointer takes a value out of its context.
	if err := o.take(redacted(decode(body)), endpoint, aliases); err != nil {
		return nil, err
	}
	return o, nil
}

// Params checks a caller's values, and returns them with the defaults as they go into the URL.
func Params(endpoint *config.Endpoint, given map[string]string) (map[string]string, error) {
	names := slices.Sorted(maps.Keys(endpoint.Query))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if endpoint.Query[name] == nil {
			return nil, fault.New(fault.InvalidParameter, "%s has no parameter %.64q", endpoint, name).WithHint("%s", listed("parameters", names))
		}
	}
	params := map[string]string{}
	for _, name := range names {
		param := endpoint.Query[name]
		text, set := given[name]
		if !set && param.Default != nil {
			text, set = param.DefaultText(), true
		}
		if param.Required && text == "" {
			return nil, fault.New(fault.InvalidParameter, "%s needs the parameter %s", endpoint, name).WithHint("%s: %s.", name, param.Usage())
		}
		if !set {
			continue
		}
		var err error
		if params[name], err = param.Check(text); err != nil {
			return nil, fault.New(fault.InvalidParameter, "the parameter %s %v", name, err).WithHint("%s: %s.", name, param.Usage())
		}
	}
	if size := len(queryValues(params).Encode()); size > maxQueryBytes {
		return nil, fault.New(fault.InvalidParameter, "the parameters take %d bytes in the URL", size).WithHint("At most %d are allowed.", maxQueryBytes)
	}
	return params, nil
}

func (r Request) aliases() ([]string, error) {
	known := slices.Sorted(maps.Keys(r.Endpoint.Fields))
	for _, alias := range r.Fields {
		if !slices.Contains(known, alias) {
			return nil, fault.New(fault.InvalidParameter, "%s has no field %.64q", r.Endpoint, alias).WithHint("%s", listed("fields", known))
		}
	}
	if len(r.Fields) == 0 {
		return known, nil
	}
	return slices.Compact(slices.Sorted(slices.Values(r.Fields))), nil
}

func listed(what string, names []string) string {
	if len(names) == 0 {
		return "It takes no " + what + "."
	}
	return "Its " + what + " are: " + strings.Join(names, ", ") + "."
}

func queryValues(params map[string]string) url.Values {
	values := url.Values{}
	for name, value := range params {
		values.Set(name, value)
	}
	return values
}

func fetch(ctx context.Context, endpoint *config.Endpoint, params map[string]string) (*safehttp.Response, error) {
	options := endpoint.Source.Options(endpoint.URL())
	options.Attempts = attempts
	client, err := safehttp.New(options)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	response, err := client.Do(ctx, safehttp.Request{
		Query: queryValues(params),
		Final: func(r *safehttp.Response) bool { return r.Status == http.StatusTooManyRequests },
	})
	if err != nil || response.OK() {
		return response, err
	}
	failure := client.StatusError(response, "")
	switch {
	case response.Status == http.StatusNotFound:
		return nil, failure.WithHint("Check base_url and the path of %s.", endpoint)
	case response.Status == http.StatusUnauthorized && options.Auth == nil:
		return nil, failure.WithHint("The server wants a login. Set auth on the world source %s.", endpoint.Source.ID)
	}
	return nil, failure
}
