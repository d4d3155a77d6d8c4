package guard

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/redact"
)

// aggregations checks named aggregations that run once in each of parents buckets.
func (c *Checked) aggregations(value any, parents, depth int) error {
	named, ok := value.(object)
	if !ok {
		return refuse("aggregations must be an object of named aggregations")
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		definition, _ := named[name].(object)
		own := maps.Clone(definition)
		delete(own, "aggs")
		delete(own, "aggregations")
		kind, body, err := single("an aggregation, beside its sub-aggregations,", own)
		if err != nil {
			return err
		}
		if redact.SecretKey(name) {
			return refuse("the result of an aggregation called %.40q would be hidden as a secret; choose another name", name)
		}
		buckets, err := c.aggregation(kind, body, parents, depth)
		if err != nil {
			return err
		}
		c.aggCount++
		if c.buckets += parents * buckets; c.buckets > maxBuckets || c.aggCount > maxAggregations || depth > maxDepth {
			return refuse("a query may have up to %d aggregations that can make up to %d buckets together", maxAggregations, maxBuckets).
				WithHint("Widen the interval, narrow the time range or lower a size.")
		}
		for _, key := range []string{"aggs", "aggregations"} {
			if inner, ok := definition[key]; ok {
				if err := c.aggregations(inner, parents*max(buckets, 1), depth+1); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// aggregation gives the most buckets that one aggregation can make.
func (c *Checked) aggregation(kind string, value any, parents, depth int) (buckets int, err error) {
	switch kind {
	case "filter":
		return 1, c.query(value, depth)
	case "filters":
		return c.filters(value, depth)
	case "avg", "min", "max", "sum", "stats", "extended_stats", "value_count":
		_, err := c.onValues(kind, value, "missing", "format")
		return 0, err
	case "missing":
		_, err := c.onValues(kind, value)
		return 1, err
	case "cardinality", "percentiles":
		return 0, c.sketch(kind, value, parents)
	case "terms":
		return c.terms(value)
	case "range", "date_range":
		return c.ranges(kind, value)
	case "histogram":
		return c.histogram(value)
	case "date_histogram":
		return c.dateHistogram(value)
	}
	return 0, refuse("the aggregation type %.40q is not allowed", kind)
}

func (c *Checked) onValues(kind string, value any, allowed ...string) (object, error) {
	body, err := options(kind, value, append(allowed, "field")...)
	if err != nil {
		return nil, err
	}
	if err := c.values(body["field"]); err != nil {
		return nil, err
	}
	c.Aggregated = append(c.Aggregated, body["field"].(string))
	return body, nil
}

// within reads an optional number. The server would also take "3" or 3e0, which this check must not miss.
func within(body object, key string, fallback, low, high int) (int, error) {
	value, given := body[key]
	if !given {
		return fallback, nil
	}
	number, _ := value.(json.Number)
	n, err := strconv.Atoi(string(number))
	if err != nil || n < low || n > high {
		return 0, refuse("%s must be a whole number from %d to %d", key, low, high)
	}
	return n, nil
}

func (c *Checked) filters(value any, depth int) (int, error) {
	body, err := options("filters", value, "filters{}", "other_bucket", "other_bucket_key")
	if err != nil {
		return 0, err
	}
	clauses, _ := body["filters"].([]any)
	named, _ := body["filters"].(object)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		clauses = append(clauses, named[name])
	}
	for _, clause := range clauses {
		if err := c.query(clause, depth); err != nil {
			return 0, err
		}
	}
	return len(clauses) + 1, nil
}

func (c *Checked) sketch(kind string, value any, parents int) error {
	body, err := c.onValues(kind, value, "missing", "precision_threshold", "percents{}", "keyed")
	if err != nil {
		return err
	}
	if percents, ok := plainList(body["percents"]); body["percents"] != nil && (!ok || len(percents) > maxPercents) {
		return refuse("percents takes a list of up to %d numbers", maxPercents)
	}
	if parents > maxSketches {
		return refuse("%s may run in up to %d buckets", kind, maxSketches)
	}
	_, err = within(body, "precision_threshold", 0, 0, maxPrecision)
	return err
}

func (c *Checked) terms(value any) (int, error) {
	body, err := c.onValues("terms", value, "size", "shard_size", "min_doc_count", "missing", "order{}", "include{}", "exclude{}", "show_term_doc_count_error")
	if err != nil {
		return 0, err
	}
	field := body["field"].(string)
	c.Listed = append(c.Listed, field)
	if body["include"] != nil || body["exclude"] != nil || body["missing"] != nil { // the last takes its place in the order of the keys
		c.InPart = append(c.InPart, field)
	}
	for _, key := range []string{"include", "exclude"} {
		if _, isList := plainList(body[key]); !isList && !plain(body[key]) {
			return 0, refuse("%s of terms takes a pattern or a list of values", key)
		}
	}
	if order, given := body["order"]; given {
		if _, direction, err := single("order", order); err != nil || !plain(direction) {
			return 0, refuse(`order of terms takes one key, such as {"_count":"desc"}`)
		}
	}
	// With a min_doc_count of 0 the server lists values from outside the range, and from behind an alias's filter.
	if _, err := within(body, "min_doc_count", 1, 1, math.MaxInt32); err != nil {
		return 0, err
	}
	size, err := within(body, "size", 10, 1, maxBuckets)
	if err != nil {
		return 0, err
	}
	if _, err := within(body, "shard_size", 0, 1, max(size, maxShardSize)); err != nil {
		return 0, err
	}
	return size, nil
}

func (c *Checked) ranges(kind string, value any) (int, error) {
	body, err := c.onValues(kind, value, "ranges{}", "keyed", "format", "time_zone", "missing")
	if err != nil {
		return 0, err
	}
	ranges, ok := body["ranges"].([]any)
	if !ok {
		return 0, refuse("%s needs a list of ranges", kind)
	}
	for _, one := range ranges {
		if _, err := options("a range", one, "from", "to", "key"); err != nil {
			return 0, err
		}
	}
	return len(ranges), nil
}

// sparse keeps the server from filling the gaps between buckets, which no breaker of its own stops.
func sparse(body object) error {
	n, err := within(body, "min_doc_count", 1, 0, math.MaxInt32)
	body["min_doc_count"] = max(n, 1)
	return err
}

func (c *Checked) histogram(value any) (int, error) {
	body, err := c.onValues("histogram", value, "interval", "offset", "min_doc_count", "keyed", "hard_bounds{}")
	if err != nil {
		return 0, err
	}
	bounds, _ := options("hard_bounds", body["hard_bounds"], "min", "max")
	var numbers [3]float64
	for i, value := range []any{body["interval"], bounds["min"], bounds["max"]} {
		number, _ := value.(json.Number)
		if numbers[i], err = number.Float64(); err != nil {
			return 0, refuse("histogram needs an interval and hard_bounds with min and max, as numbers, so that its buckets can be counted")
		}
	}
	if numbers[0] <= 0 || numbers[2] < numbers[1] {
		return 0, refuse("histogram needs a positive interval, and a max of at least min")
	}
	return int(min((numbers[2]-numbers[1])/numbers[0], maxBuckets)) + 2, sparse(body)
}

func (c *Checked) dateHistogram(value any) (int, error) {
	body, err := c.onValues("date_histogram", value, "fixed_interval", "calendar_interval", "time_zone", "format", "offset", "min_doc_count", "keyed")
	if err != nil {
		return 0, err
	}
	fixed, _ := body["fixed_interval"].(string)
	calendar, _ := body["calendar_interval"].(string)
	interval := max(fixedInterval(fixed), calendarInterval(calendar))
	if interval <= 0 || (body["fixed_interval"] == nil) == (body["calendar_interval"] == nil) {
		return 0, refuse("date_histogram needs a fixed_interval such as 30s, 5m or 7d, or a calendar_interval such as day or week")
	}
	if !c.span.Bounded() {
		return 0, refuse("date_histogram needs a time range with both ends")
	}
	c.Timed = append(c.Timed, body["field"].(string))
	return int(min(c.span.Length()/interval, maxBuckets)) + 2, sparse(body)
}

func fixedInterval(text string) time.Duration {
	unit := strings.TrimLeft(text, "0123456789")
	n, _ := strconv.ParseInt(strings.TrimSuffix(text, unit), 10, 32)
	length := map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}[unit]
	return time.Duration(min(float64(n)*float64(length), math.MaxInt64/2))
}

// calendarInterval gives the least that the unit can last.
func calendarInterval(text string) time.Duration {
	const day = 23 * time.Hour
	return map[string]time.Duration{
		"1m": time.Minute, "minute": time.Minute, "1h": time.Hour, "hour": time.Hour, "1d": day, "day": day, "1w": 7 * day, "week": 7 * day,
		"1M": 28 * day, "month": 28 * day, "1q": 90 * day, "quarter": 90 * day, "1y": 365 * day, "year": 365 * day,
	}[text]
}
