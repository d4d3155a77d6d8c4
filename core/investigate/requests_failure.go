package investigate

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/trace"
)

// failureSite is where a request failed with nothing failing below.
type failureSite struct {
	// place is the span's operation, and service the one that it calls, if it is a call.
	place   int32
	service string
	// status keeps a new kind of failure apart from a chronic one.
	status int
}

type failures struct {
	sites []failureSite
	hits  map[failureSite][]sighting
	// visits holds the requests that came to each operation.
	visits []chances
}

func (s *requestScan) noteFailures() {
	f, nodes := &s.failures, s.tree.Nodes
	for len(f.visits) < len(s.walker.Places.List) {
		f.visits = append(f.visits, chances{})
	}
	for i, place := range s.walker.Operations {
		if seen, held := s.sight(i, trace.None); held {
			f.visits[place].add(&seen)
		}
	}
	for _, i := range s.tree.DeepestFailures() {
		n := &nodes[i]
		site := failureSite{s.walker.Operations[i], n.Service, n.Status}
		if n.Callee != trace.None {
			site.service = nodes[n.Callee].Service
		} else if s.tree.IsUnanswered(i) {
			site.service = cmp.Or(n.Peer, n.Service)
		}
		seen, held := s.sight(i, trace.None)
		hits := f.hits[site]
		if !held || len(hits) > 0 && hits[len(hits)-1].request == s.current {
			continue
		}
		f.visits[site.place].add(&seen)
		if f.hits == nil {
			f.hits = map[failureSite][]sighting{}
		}
		if f.hits[site] = append(hits, seen); len(hits) == 0 {
			f.sites = append(f.sites, site)
		}
	}
}

// findFailures gives, for each service, the span at which requests have most clearly begun to fail.
func (s *requestScan) findFailures() []*change {
	var changes []*change
	f, threshold := &s.failures, detect.Threshold(len(s.failures.sites))
	for _, site := range f.sites {
		series := s.shareSeries(f.hits[site], &f.visits[site.place])
		found, rose := detect.Scan(series, detect.Up, threshold)
		if !rose || !lasts(found) && found.Surprise < detect.UsualClump*threshold {
			continue
		}
		c := s.located(KindError, site.service, series, found, f.hits[site])
		c.margin, c.level = found.Surprise-threshold, logs.Error
		// A tracer marks a call as failed that was merely refused.
		if site.status >= http.StatusBadRequest && site.status < http.StatusInternalServerError {
			c.level = logs.Warn
		}
		c.measureShare()
		c.title = failureTitle(c, s.walker.Places.List[site.place], within(f.hits[site], found))
		changes = append(changes, c)
	}
	return weightiestOfEach(changes)
}

func failureTitle(c *change, place trace.Place, hits []sighting) string {
	causes := map[string]int{}
	for _, hit := range hits {
		if hit.span.Error == "" && hit.span.Status != 0 {
			causes[strconv.Itoa(hit.span.Status)]++
		}
		causes[hit.span.Error]++
	}
	title := nameOf(place)
	if place.Service != c.service {
		title += ", called from " + shorten(place.Service, maxValueChars) + ","
	}
	if title += " fails"; len(commonest(causes)) > 0 {
		title += " with " + shorten(commonest(causes)[0], maxHeadlineChars)
	}
	return title + " " + shareWords(c)
}

func shareWords(c *change) string {
	if c.isNew() {
		return fmt.Sprintf("(%s of requests, never before)", doc.Percent(c.observed))
	}
	return fmt.Sprintf("(%s of requests, usually %s)", doc.Percent(c.observed), doc.Percent(c.usual))
}
