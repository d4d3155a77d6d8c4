package core

import (
	"context"
	"fmt"
	"strings"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
)

// Status reports on a source.
var Status = op.New(op.About{
	Path: "status", Tool: "searchops_status", ReadsLogs: true, Timeout: callTimeout,
	Summary:  "Check that a source answers, and report its version and health",
	Details:  "With index, it also checks that the index can be searched.",
	Examples: []string{"searchops status", "searchops status --url https://search.example.com:9200"},
}, reportStatus)

// StatusResult describes a source that answered.
type StatusResult struct {
	Source    string `json:"source"`
	Provider  string `json:"provider"`
	URL       string `json:"url,omitempty"`
	Reachable bool   `json:"reachable"`
	logs.Status
}

func reportStatus(ctx context.Context, s *session.Session, in Place) (*StatusResult, error) {
	src, provider, err := s.Provider(in.Source)
	if err != nil {
		return nil, err
	}
	status, err := provider.Status(ctx)
	if err != nil {
		return nil, err
	}
	if in.Index != "" {
		if _, err := provider.Schema(ctx, in.Index); err != nil {
			return nil, err
		}
	}
	status.Warnings = append([]fault.Warning{}, status.Warnings...)
	return &StatusResult{Source: src.Name, Provider: src.Config.Provider, URL: src.Config.URL, Reachable: true, Status: *status}, nil
}

// brief says in a few words what answered.
func (r *StatusResult) brief() string {
	switch {
	case r.Provider == config.ProviderCommand:
		return "the command was found"
	case r.URL == "":
		return doc.Counted(int64(r.Files), "file") + ", " + doc.Bytes(r.Bytes)
	}
	words := strings.Join(strings.Fields(r.Distribution+" "+r.Version+" answers at "+r.URL), " ")
	if r.Health != nil {
		words += ", health " + r.Health.Status
	}
	return words
}

// Document lists the facts that the source gave.
func (r *StatusResult) Document() *doc.Doc {
	facts := [][2]string{{"URL", r.URL}, {"Cluster", r.Cluster}, {"Node", r.Node}, {"Version", strings.TrimSpace(r.Distribution + " " + r.Version)}}
	if h := r.Health; h != nil {
		facts = append(facts, [][2]string{
			{"Health", h.Status},
			{"Nodes", fmt.Sprintf("%d, %d with data", h.Nodes, h.DataNodes)},
			{"Shards", fmt.Sprintf("%d active (%d primary), %d relocating, %d initializing, %d unassigned",
				h.ActiveShards, h.ActivePrimaries, h.RelocatingShards, h.InitializingShards, h.UnassignedShards)},
		}...)
	}
	if r.Files > 0 {
		facts = append(facts, [2]string{"Files", doc.Count(int64(r.Files)) + ", " + doc.Bytes(r.Bytes)})
	}
	d := &doc.Doc{}
	d.Title(r.Source + " answers")
	d.Facts(facts...)
	d.Warnings(r.Warnings)
	return d
}
