package logfile

import (
	"context"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// Messages digests the text that patterns are mined from in parallel, and visits the results in input order.
func (p *Provider) Messages(ctx context.Context, query logs.Query, digest func([]byte) []byte, visit func([]byte) error) (logs.Coverage, error) {
	s, err := p.look(ctx, query.Index)
	if err != nil {
		return logs.Coverage{}, err
	}
	defer s.listing.Release()
	err = s.Scan(ctx, false, func() count.Consumer {
		return &digester{Selection: count.Select(query, p.options.Zone), digest: digest, visit: visit}
	})
	if err != nil {
		return logs.Coverage{}, err
	}
	return s.coverage(ctx, query), nil
}

// digester holds the results of a chunk until those before it are out.
type digester struct {
	count.Selection
	digest func([]byte) []byte
	visit  func([]byte) error

	awaitTurn func() error
	held      [][]byte
	heldBytes int
	err       error
}

func (d *digester) begin(awaitTurn func() error) { d.awaitTurn = awaitTurn }

func (d *digester) Add(r *parse.Record, _ int32) {
	const sliceBytes = 24
	if d.err != nil || !d.Takes(r) {
		return
	}
	result := d.digest(r.Text())
	if d.held, d.heldBytes = append(d.held, result), d.heldBytes+sliceBytes+len(result); d.heldBytes > maxHeldBytes {
		d.err = d.finish()
	}
}

func (d *digester) finish() error {
	if d.err == nil {
		d.err = d.awaitTurn()
	}
	for i := 0; i < len(d.held) && d.err == nil; i++ {
		d.err = d.visit(d.held[i])
	}
	d.held, d.heldBytes = d.held[:0], 0
	return d.err
}
