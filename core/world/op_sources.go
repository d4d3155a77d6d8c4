package world

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
)

// SourcesOp lists what can be observed.
var SourcesOp = op.New(op.About{
	Path: "world sources", Tool: "worldsense_sources", Offered: configured,
	Summary:  "List the configured status APIs with their endpoints, parameters and fields",
	Details:  "Start here for state beyond logs, such as what is deployed. Sends no request and shows no secret.",
	Examples: []string{"searchops world sources", "searchops world sources deploys"},
}, listSources)

// SourcesInput may narrow the list.
type SourcesInput struct {
	Source string `json:"source,omitempty" arg:"SOURCE" max:"64" help:"Id of one world source, instead of all"`
}

// SourcesResult lists the sources by id.
type SourcesResult struct {
	Sources  []SourceInfo    `json:"sources"`
	Warnings []fault.Warning `json:"warnings"`
}

// SourceInfo describes a status API.
type SourceInfo struct {
	ID          string `json:"id"`
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	BaseURL     string `json:"baseUrl"`
	Auth        string `json:"auth"`
	// Credentials is none, aws, configured or missing.
	Credentials string         `json:"credentials"`
	Endpoints   []EndpointInfo `json:"endpoints"`
}

// EndpointInfo describes what a caller may choose. Pointers stay in the configuration.
type EndpointInfo struct {
	ID          string      `json:"id"`
	Description string      `json:"description,omitempty"`
	Params      []ParamInfo `json:"params"`
	Fields      []string    `json:"fields"`
}

// ParamInfo is a parameter of an endpoint.
type ParamInfo struct {
	Name string `json:"name"`
	config.Param
}

func listSources(ctx context.Context, s *session.Session, in SourcesInput) (*SourcesResult, error) {
	w, err := openObservatory(ctx, s)
	if err != nil {
		return nil, err
	}
	sources, err := w.selected(in.Source)
	if err != nil {
		return nil, err
	}
	result := &SourcesResult{Sources: []SourceInfo{}, Warnings: []fault.Warning{}}
	for _, source := range sources {
		listed := SourceInfo{
			ID: source.ID, Name: source.Name, Description: source.Description,
			BaseURL: source.BaseURL, Auth: source.Auth, Credentials: source.CredentialState(),
		}
		for _, endpoint := range source.List() {
			listed.Endpoints = append(listed.Endpoints, describeEndpoint(endpoint))
		}
		result.Sources = append(result.Sources, listed)
	}
	if len(sources) == 0 {
		result.Warnings = append(result.Warnings, fault.Warn("no_world_sources", "No status API is configured. Add a [world.sources.NAME] table to %s.", s.Config().Path))
	}
	return result, nil
}

// selected gives one source, or all for "".
func (w *observatory) selected(id string) ([]*config.WorldSource, error) {
	if id == "" {
		return w.List(), nil
	}
	source, err := w.Source(id)
	return []*config.WorldSource{source}, err
}

func describeEndpoint(endpoint *config.Endpoint) EndpointInfo {
	described := EndpointInfo{ID: endpoint.ID, Description: endpoint.Description, Params: []ParamInfo{}, Fields: slices.Sorted(maps.Keys(endpoint.Fields))}
	for _, name := range slices.Sorted(maps.Keys(endpoint.Query)) {
		param := *endpoint.Query[name]
		param.Values = slices.Clone(param.Values) // results are redacted in place
		described.Params = append(described.Params, ParamInfo{name, param})
	}
	return described
}

// Fit lists fewer endpoints of each source until the result has at most limit bytes.
func (r *SourcesResult) Fit(limit int) {
	most := 0
	for _, source := range r.Sources {
		most = max(most, len(source.Endpoints))
	}
	for most > 0 && !op.Fits(r, limit) {
		most = most * 3 / 4
		for i, source := range r.Sources {
			r.Sources[i].Endpoints = source.Endpoints[:min(most, len(source.Endpoints))]
		}
		r.Warnings = []fault.Warning{fault.Warn(op.ResultCut, "At most %d endpoints of each source are listed. Name a source to see more of its own.", most)}
	}
}

// Document gives each source a section.
func (r *SourcesResult) Document() *doc.Doc {
	d := &doc.Doc{}
	d.Title(doc.Counted(int64(len(r.Sources)), "world source"))
	for _, source := range r.Sources {
		auth := source.Auth
		if source.Credentials == "missing" {
			auth += ", with its credential missing"
		}
		d.Heading(source.ID)
		d.Facts([2]string{"Name", source.Name}, [2]string{"About", source.Description}, [2]string{"URL", source.BaseURL}, [2]string{"Auth", auth})
		var rows [][]string
		for _, endpoint := range source.Endpoints {
			var params []string
			for _, param := range endpoint.Params {
				params = append(params, param.Name+" ("+param.Usage()+")")
			}
			rows = append(rows, []string{endpoint.ID, strings.Join(endpoint.Fields, ", "), strings.Join(params, ", "), endpoint.Description})
		}
		d.Table([]doc.Column{{Name: "Endpoint"}, {Name: "Fields"}, {Name: "Parameters"}, {Name: "About"}}, rows)
	}
	d.Warnings(r.Warnings)
	return d
}
