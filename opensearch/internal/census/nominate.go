package census

import (
	"cmp"
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/plan"
)

// share is the events of one service under one of some clauses for levels, which go from mild to bad.
type share struct {
	level   int
	service string
	events  int64
}

// nominate serves the parts that have too many kinds of event to account for. It reads the
// smallest shares whole, and the events that have a rare word. For the rest the
// planner picks the templates that the server is to count.
func (r *run) nominate(ctx context.Context, readSmall step) error {
	first, second := map[*part]step{}, map[*part]step{}
	found := map[*part]*rareEvents{}
	for _, p := range r.parts {
		if p.gaveUp {
			found[p] = new(rareEvents)
			first[p], second[p] = readSmall, func(ctx context.Context, p *part) error { return r.drawRare(ctx, p, found[p]) }
		}
	}
	if len(first) == 0 {
		return nil
	}
	if err := r.each(ctx, first); err != nil {
		return err
	}
	if err := r.each(ctx, second); err != nil {
		return err
	}
	for p, rare := range found {
		whole := slices.DeleteFunc(rare.events, func(e *event) bool { return !rare.complete || !rare.FindsAll(e.group.Template) })
		p.read, p.apart = append(p.read, whole...), dsl.Any(p.apart, documents(docsOf(whole)))
		p.leaveOutRead()
		p.input.Room = p.room - dsl.Leaves(p.unread())
		p.plan = p.input.Nominate(p.progress.Total)
		p.complete = map[*plan.Group]bool{}
		for _, e := range whole {
			p.complete[e.group] = true
		}
	}
	return nil
}

// leaveOutRead keeps the planner from spending clauses on events that are counted here.
func (p *part) leaveOutRead() {
	counted := map[*plan.Event]bool{}
	for _, e := range p.read {
		counted[e.sampled] = true
	}
	p.input.Sample = slices.DeleteFunc(p.input.Sample, func(e *plan.Event) bool { return counted[e] })
}

type rareEvents struct {
	plan.RareWords
	events   []*event
	complete bool
}

func (r *run) drawRare(ctx context.Context, p *part, rare *rareEvents) error {
	p.leaveOutRead()
	rare.RareWords = p.input.RareWords()
	batch, err := p.DrawSome(ctx, dsl.All(p.unread(), rare.Query), rareSample, 0)
	if err != nil {
		return err
	}
	rare.events, rare.complete = r.admit(p, batch.Docs, true), batch.Total <= int64(len(batch.Docs))
	return nil
}

// readWorst reads the small shares of the worst levels, and samples the others.
func (r *run) readWorst(ctx context.Context, p *part) error {
	levels, unknown := p.LevelClauses()
	levels = append(levels, unknown) // an unknown level may be the worst
	each := dsl.Object{}
	if service := p.Layout.Role(logs.RoleService); service.Group != "" {
		each["services"] = dsl.Values(service.Group, maxServices)
	}
	var reply struct {
		Levels struct {
			Buckets []struct {
				Count    int64         `json:"doc_count"`
				Services mapping.Terms `json:"services"`
			} `json:"buckets"`
		} `json:"levels"`
	}
	if _, err := p.Aggregate(ctx, p.query, dsl.Object{"levels": dsl.With(dsl.Filters(levels), each)}, &reply); err != nil {
		return err
	}
	var shares []share
	for level, bucket := range reply.Levels.Buckets[:min(len(levels), len(reply.Levels.Buckets))] {
		unnamed := bucket.Count - bucket.Services.Other
		for _, service := range bucket.Services.Buckets {
			shares, unnamed = append(shares, share{level, string(service.Key), service.Count}), unnamed-service.Count
		}
		if unnamed > 0 {
			shares = append(shares, share{level, "", unnamed})
		}
	}
	total := p.setApart(shares, levels, p.Budget.Few/2)
	both, ctx := tasks.WithContext(ctx)
	both.Go(func() error { return r.readApart(ctx, p, total) })
	both.Go(func() error {
		batch, err := p.DrawSome(ctx, p.unread(), nomineeSample, p.progress.Rounds)
		if err == nil {
			r.admit(p, batch.Docs, true)
		}
		return err
	})
	return both.Wait()
}

// setApart picks shares to read, the worst level first and there the smallest first, and gives their size.
func (p *part) setApart(shares []share, levels []dsl.Object, budget int64) (total int64) {
	slices.SortFunc(shares, func(a, b share) int {
		return cmp.Or(b.level-a.level, cmp.Compare(a.events, b.events), cmp.Compare(a.service, b.service))
	})
	services := make([][]string, len(levels))
	for _, share := range shares {
		// No one share may take what many smaller ones of the next level need.
		if share.events <= (budget-total)/2 {
			services[share.level], total = append(services[share.level], share.service), total+share.events
		}
	}
	p.apart = dsl.Nothing()
	for level, names := range services {
		if len(names) > 0 {
			p.apart = dsl.Any(p.apart, dsl.All(levels[level], p.ofServices(names...)))
		}
	}
	return total
}

func (r *run) readApart(ctx context.Context, p *part, total int64) error {
	docs, err := p.ReadAll(ctx, dsl.All(p.query, p.apart), total)
	p.read = r.admit(p, docs, false)
	return err
}
