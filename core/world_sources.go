package core

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
)

// WorldSources lists what can be observed.
var WorldSources = &Op[WorldSourcesInput, *WorldSourcesResult]{
	About: About{
		Path: "world sources", Tool: "worldsense_sources",
		Summary:  "List the configured status APIs with their endpoints, parameters and fields",
		Details:  "Start here for state beyond logs, such as what is deployed. Sends no request and shows no secret.",
		Examples: []string{"searchops world sources", "searchops world sources deploys"},
	},
	run: listWorldSources,
}

// WorldSourcesInput may narrow the list.
type WorldSourcesInput struct {
	Source string `json:"source,omitempty" arg:"SOURCE" max:"64" help:"Id of one world source, instead of all"`
}

// WorldSourcesResult lists the sources by id.
type WorldSourcesResult struct {
	Sources  []WorldSource   `json:"sources"`
	Warnings []fault.Warning `json:"warnings"`
}

// WorldSource describes a status API.
type WorldSource struct {
	ID          string `json:"id"`
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	BaseURL     string `json:"baseUrl"`
	Auth        string `json:"auth"`
	// Credentials is none, aws, configured or missing.
	Credentials string          `json:"credentials"`
	Endpoints   []WorldEndpoint `json:"endpoints"`
}

// WorldEndpoint describes what a caller may choose. Pointers stay in the configuration.
type WorldEndpoint struct {
	ID          string       `json:"id"`
	Description string       `json:"description,omitempty"`
	Params      []WorldParam `json:"params"`
	Fields      []string     `json:"fields"`
}

// WorldParam is a parameter of an endpoint.
type WorldParam struct {
	Name string `json:"name"`
	config.Param
}

func listWorldSources(ctx context.Context, s *Session, in WorldSourcesInput) (*WorldSourcesResult, error) {
	w, err := s.observatory(ctx)
	if err != nil {
		return nil, err
	}
	sources, err := w.selected(in.Source)
	if err != nil {
		return nil, err
	}
	result := &WorldSourcesResult{Sources: []WorldSource{}, Warnings: []fault.Warning{}}
	for _, source := range sources {
		listed := WorldSource{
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

func describeEndpoint(endpoint *config.Endpoint) WorldEndpoint {
	described := WorldEndpoint{ID: endpoint.ID, Description: endpoint.Description, Params: []WorldParam{}, Fields: slices.Sorted(maps.Keys(endpoint.Fields))}
	for _, name := range slices.Sorted(maps.Keys(endpoint.Query)) {
		param := *endpoint.Query[name]
		param.Values = slices.Clone(param.Values) // results are redacted in place
		described.Params = append(described.Params, WorldParam{name, param})
	}
	return described
}

// Fit lists fewer endpoints of each source until the result has at most limit bytes.
func (r *WorldSourcesResult) Fit(limit int) {
	most := 0
	for _, source := range r.Sources {
		most = max(most, len(source.Endpoints))
	}
	for most > 0 {
		if encoded, err := Encode(r); err != nil || len(encoded) <= limit {
			return
		}
		most = most * 3 / 4
		for i, source := range r.Sources {
			r.Sources[i].Endpoints = source.Endpoints[:min(most, len(source.Endpoints))]
		}
		r.Warnings = []fault.Warning{fault.Warn(resultCut, "At most %d endpoints of each source are listed. Name a source to see more of its own.", most)}
	}
}

// Document gives each source a section.
func (r *WorldSourcesResult) Document() *doc.Doc {
	d := &doc.Doc{}
	d.Title(doc.Counted(int64(len(r.Sources)), "world source"))
	for _, source := range r.Sources {
		auth := source.Auth
		if source.Credentials == missingCredential {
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
