package world

import (
	"context"
	"fmt"
	"slices"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/tasks"
)

// StatusOp checks that endpoints answer.
var StatusOp = op.New(op.About{
	Path: "world status", Tool: "worldsense_status", Offered: configured, Timeout: statusTimeout,
	Summary:  "Check that status APIs answer with the fields that are expected",
	Details:  "Reads each endpoint once and reports how it went, without the data. An endpoint that needs a parameter is skipped unless it is named. A failure sets the exit status.",
	Examples: []string{"searchops world status", "searchops world status deploys current --param environment=staging"},
}, checkEndpoints)

// StatusInput says which endpoints to check.
type StatusInput struct {
	Source   string    `json:"source,omitempty" arg:"SOURCE" max:"64" help:"Id of one world source, instead of all"`
	Endpoint string    `json:"endpoint,omitempty" arg:"ENDPOINT" max:"64" help:"Id of one of its endpoints, instead of all"`
	Params   op.Values `json:"params,omitempty" flag:"param" max:"16" help:"Values for that endpoint's parameters"`
}

// StatusResult reports on each endpoint.
type StatusResult struct {
	// OK is set when an endpoint answered and none failed.
	OK        bool            `json:"ok"`
	Endpoints []EndpointCheck `json:"endpoints"`
}

// EndpointCheck is the outcome of one read.
type EndpointCheck struct {
	Source   string `json:"source"`
	Endpoint string `json:"endpoint"`
	// Status is ok, warning, failed or skipped.
	Status        string          `json:"status"`
	HTTPStatus    int             `json:"httpStatus,omitempty"`
	LatencyMs     int64           `json:"latencyMs"`
	BytesReceived int             `json:"bytesReceived"`
	Warnings      []fault.Warning `json:"warnings,omitempty"`
	Error         *fault.Error    `json:"error,omitempty"`
}

func checkEndpoints(ctx context.Context, s *session.Session, in StatusInput) (*StatusResult, error) {
	w, err := openObservatory(ctx, s)
	if err != nil {
		return nil, err
	}
	endpoints, err := w.toCheck(in)
	if err != nil {
		return nil, err
	}
	result := &StatusResult{Endpoints: make([]EndpointCheck, len(endpoints))}
	var group tasks.Group
	group.SetLimit(parallelChecks)
	for i, endpoint := range endpoints {
		group.Go(func() error {
			result.Endpoints[i] = w.check(ctx, Request{Endpoint: endpoint, Params: in.Params})
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if fault.Is(ctx.Err(), fault.Interrupted) {
		return nil, ctx.Err()
	}
	result.OK = result.ExitStatus() == 0 && slices.ContainsFunc(result.Endpoints, func(c EndpointCheck) bool { return c.Error == nil })
	return result, nil
}

func (w *observatory) toCheck(in StatusInput) (endpoints []*config.Endpoint, err error) {
	if in.Endpoint != "" {
		endpoint, err := w.Endpoint(in.Source, in.Endpoint)
		if err == nil {
			_, err = Params(endpoint, in.Params)
		}
		return []*config.Endpoint{endpoint}, err
	}
	if len(in.Params) > 0 {
		return nil, fault.Invalid("parameters belong to one endpoint").WithHint("Name the source and the endpoint.")
	}
	sources, err := w.selected(in.Source)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return nil, fault.New(fault.SourceNotFound, "no world source is configured").WithHint("Add a [world.sources.NAME] table; config.example.toml shows how.")
	}
	for _, source := range sources {
		endpoints = append(endpoints, source.List()...)
	}
	return endpoints, nil
}

func (w *observatory) check(ctx context.Context, request Request) EndpointCheck {
	check := EndpointCheck{Source: request.Endpoint.Source.ID, Endpoint: request.Endpoint.ID, Status: op.CheckOK}
	o, err := Read(ctx, request, w.now)
	switch {
	case fault.Is(err, fault.InvalidParameter):
		check.Status, check.Error = op.CheckSkipped, fault.From(err)
	case err != nil:
		check.Status, check.Error = op.CheckFailed, fault.From(err)
	default:
		check.HTTPStatus, check.LatencyMs, check.BytesReceived, check.Warnings = o.HTTPStatus, o.LatencyMs, o.BytesReceived, o.Warnings
		if len(o.Warnings) > 0 {
			check.Status = op.CheckWarning
		}
	}
	return check
}

// ExitStatus is that of the first failure.
func (r *StatusResult) ExitStatus() int {
	for _, check := range r.Endpoints {
		if check.Status == op.CheckFailed {
			return check.Error.Code.ExitStatus()
		}
	}
	return 0
}

// Document lists the endpoints, and then what is wrong with each.
func (r *StatusResult) Document() *doc.Doc {
	rows, answered := make([][]string, len(r.Endpoints)), 0
	var notes []fault.Warning
	for i, check := range r.Endpoints {
		name := check.Source + "/" + check.Endpoint
		rows[i] = []string{check.Status, name, ""}
		if check.Error != nil {
			notes = append(notes, fault.Warn(string(check.Error.Code), "%s: %s. %s", name, check.Error.Message, check.Error.Hint))
			continue
		}
		answered++
		rows[i][2] = fmt.Sprintf("HTTP %d, %s in %d ms", check.HTTPStatus, doc.Bytes(int64(check.BytesReceived)), check.LatencyMs)
		for _, warning := range check.Warnings {
			notes = append(notes, fault.Warn(warning.Code, "%s: %s", name, warning.Message))
		}
	}
	d := &doc.Doc{}
	d.Title(fmt.Sprintf("%d of %s answered", answered, doc.Counted(int64(len(rows)), "endpoint")))
	d.Table([]doc.Column{{Name: "Status", Tones: op.CheckTones}, {Name: "Endpoint"}, {Name: "Answer"}}, rows)
	d.Warnings(notes)
	return d
}
