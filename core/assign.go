package core

import (
	"bufio"
	"context"
	"io"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
)

// assignment is one line of Assign. Both fields are empty for an event that a
// budget left without a pattern.
type assignment struct {
	PatternID string `json:"patternId"`
	Pattern   string `json:"pattern"`
}

// Assign writes one line of JSON with the pattern of each event: in input order
// for files, oldest first for a cluster.
func Assign(ctx context.Context, s *session.Session, scope query.Scope, out io.Writer) (warnings []fault.Warning, err error) {
	defer op.Contain(&err)
	if err := op.Settle(s, &scope); err != nil {
		return nil, err
	}
	t, err := resolve(ctx, s, scope, defaultWindow)
	if err != nil {
		return nil, err
	}
	census, err := t.Census(ctx, logs.CensusRequest{Query: t.anyLevel, Level: t.level})
	if err != nil {
		return nil, err
	}
	templates, assignments := make([]*pattern.Template, len(census.Patterns)), []assignment{{}}
	for i, p := range census.Patterns {
		templates[i] = p.Template
		assignments = append(assignments, assignment{p.Template.ID(), redact.Text(p.Template.String())})
	}
	lines := make([][]byte, len(assignments))
	for i := range assignments {
		if lines[i], err = op.Encode(assignments[i]); err != nil {
			return nil, err
		}
	}
	set, buffered := pattern.NewSet(templates), bufio.NewWriterSize(out, 64<<10)
	err = eachMessage(ctx, t, func(message []byte) []byte { return lines[1+set.Find(message)] }, func(line []byte) error {
		_, err := buffered.Write(line)
		return err
	})
	if err != nil {
		return nil, err
	}
	redact.Value(&census.Warnings)
	return census.Warnings, buffered.Flush()
}

func eachMessage(ctx context.Context, t *target, digest func([]byte) []byte, visit func([]byte) error) error {
	if streamer, ok := t.Provider.(logs.Streamer); ok {
		_, err := streamer.Messages(ctx, t.query(), digest, visit)
		return err
	}
	search := logs.Search{Query: t.query(), Limit: maxPageEvents, OldestFirst: true}
	for {
		page, err := t.Search(ctx, search)
		if err != nil {
			return err
		}
		if err := visitEvents(page.Events, func(message []byte) error { return visit(digest(message)) }); err != nil {
			return err
		}
		if search.Cursor = page.NextCursor; search.Cursor == "" {
			return nil
		}
	}
}

func visitEvents(events []logs.Event, visit func([]byte) error) error {
	for _, event := range events {
		if err := visit([]byte(event.Text())); err != nil {
			return err
		}
	}
	return nil
}
