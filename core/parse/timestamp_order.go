package parse

import "slices"

// DateOrder is the order of the numbers in a date such as 03/04/2026 or 03/04/26.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// DateOrderHint says how an order is written.
const DateOrderHint = "Write dmy, mdy or ymd."

// Valid accepts the orders, and the empty one that leaves it to the file.
func (o DateOrder) Valid() bool { return o == "" || o == DayFirst || o == MonthFirst || o == YearFirst }

// habit is how a file writes its dates.
type habit struct {
	order DateOrder
	// guessed is set when no date showed the order for sure.
	guessed bool
	// yearLast is set when a year of two digits comes last. Otherwise it is taken
	// to come first, where that gives a year from 2013 to thisYear.
	yearLast bool
	thisYear int
}

// WithOrder gives a clock that reads dates in that order, unless it is empty.
func (c Clock) WithOrder(order DateOrder) Clock {
	c.order, c.yearLast = order, order == DayFirst || order == MonthFirst
	return c
}

// LacksOrder reports whether the times have dates that need an order, and none shows it.
func (c *Clock) LacksOrder(times [][]byte) bool {
	lacks := false
	for _, text := range times {
		if r := (reading{text: text}); c.order == "" && r.scan(c.habit) {
			if r.order != "" {
				return false
			}
			lacks = lacks || r.unordered
		}
	}
	return lacks
}

// learnOrder goes by a date that can be read only one way, else by the reading in
// which the file spans less time, else by the only one that is past or recent.
func (c *Clock) learnOrder(times [][]byte) (ambiguous []byte) {
	for _, text := range times {
		r := reading{text: text}
		if !r.scan(c.habit) {
			continue
		}
		if c.yearLast = c.yearLast || r.yearLast; r.order != "" {
			c.order = r.order
			return nil
		}
		if ambiguous == nil && r.assumed&AssumedOrder != 0 {
			ambiguous = text
		}
	}
	if ambiguous == nil {
		return nil
	}
	const day, recent = 86400, 5 * 86400
	choices := [2]Clock{*c, c.WithOrder(DayFirst)}
	var spans, ages [2]int64
	for i := range choices {
		var seconds []int64
		for _, text := range times {
			if at, length := choices[i].Scan(text); length > 0 {
				seconds = append(seconds, at/1e9)
			}
		}
		if ages[i] = -1; len(seconds) > 0 {
			spans[i], ages[i] = (slices.Max(seconds)-slices.Min(seconds))/day, c.yearEnd-slices.Max(seconds)
		}
	}
	for _, fit := range [...][2]bool{
		{spans[0] < spans[1], spans[1] < spans[0]},
		{ages[0] >= 0, ages[1] >= 0},
		{ages[0] >= 0 && ages[0] < recent, ages[1] >= 0 && ages[1] < recent},
	} {
		if fit[0] != fit[1] {
			if fit[1] {
				c.habit = choices[1].habit
			}
			c.guessed = true
			return nil
		}
	}
	return ambiguous
}
