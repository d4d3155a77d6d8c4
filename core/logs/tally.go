package logs

import (
	"math"
	"slices"
	"time"
)

// NoTime stands for the time, in Unix nanoseconds, of an event that has none.
const NoTime = math.MinInt64

// MaxBuckets bounds the length of a Series.
const MaxBuckets = 256

// Tally counts events and places them in time. The zero value is empty, and the
// result does not depend on the order in which events are added or merged.
type Tally struct {
	// Count includes events without a time.
	Count int64
	// First and Last are Unix nanoseconds, and set only if Series has counts.
	// A provider may leave them as coarse as Series for traffic, background
	// patterns and the baseline.
	First, Last int64
	Series      Series
}

// Add counts one event at a time in Unix nanoseconds, or NoTime.
func (t *Tally) Add(at int64) {
	t.Count++
	if s := &t.Series; len(s.Counts) > 0 && at < s.End() && at >= s.End()-int64(s.Step) { // where most events of a sorted log fall
		t.First, t.Last = min(t.First, at), max(t.Last, at)
		s.Counts[len(s.Counts)-1]++
	} else if at != NoTime {
		t.extend(at, at)
		t.Series.Add(at, 1)
	}
}

// Merge adds other's events and keeps no reference to it.
func (t *Tally) Merge(other *Tally) {
	t.Count += other.Count
	if len(other.Series.Counts) > 0 {
		t.extend(other.First, other.Last)
		t.Series.Merge(&other.Series)
	}
}

func (t *Tally) extend(first, last int64) {
	if len(t.Series.Counts) == 0 {
		t.First, t.Last = first, last
		return
	}
	t.First, t.Last = min(t.First, first), max(t.Last, last)
}

// Span gives the times of the first and the last event; zero if none has a time.
func (t *Tally) Span() (first, last time.Time) {
	if len(t.Series.Counts) == 0 {
		return time.Time{}, time.Time{}
	}
	return time.Unix(0, t.First).UTC(), time.Unix(0, t.Last).UTC()
}

// Series counts events in buckets that start at multiples of Step since the
// Unix epoch. It widens its step as needed to stay within MaxBuckets, so the
// span of the events need not be known beforehand. Each step divides every
// wider one, which keeps widening exact.
type Series struct {
	// Step is one that StepFor gives. Setting it beforehand saves widening.
	Step time.Duration
	// Start is the beginning of the first bucket, in Unix nanoseconds.
	Start  int64
	Counts []uint32
}

var shortSteps = []time.Duration{
	10 * time.Millisecond, 50 * time.Millisecond, 250 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 5 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
}

// StepFor gives the narrowest step at which a Series holds a bounded range.
func StepFor(r Range) time.Duration { return fittingStep(0, r.From.UnixNano(), r.To.UnixNano()-1) }

// fittingStep is the narrowest step, no narrower than step, that holds first to last.
func fittingStep(step time.Duration, first, last int64) time.Duration {
	step = max(step, shortSteps[0])
	for BucketOf(last, step)-BucketOf(first, step) >= MaxBuckets {
		if i := slices.Index(shortSteps, step); i >= 0 && i+1 < len(shortSteps) {
			step = shortSteps[i+1]
		} else {
			step *= 2
		}
	}
	return step
}

// BucketOf numbers the buckets of a step from the Unix epoch, and gives the one
// that holds a time in Unix nanoseconds.
func BucketOf(at int64, step time.Duration) int64 {
	bucket := at / int64(step)
	if at%int64(step) < 0 {
		bucket--
	}
	return bucket
}

// Add counts n events at a time in Unix nanoseconds.
func (s *Series) Add(at int64, n uint32) {
	if len(s.Counts) == 0 || at < s.Start || uint64(at-s.Start)/MaxBuckets >= uint64(s.Step) {
		s.cover(s.Step, at, at)
	}
	i := int(uint64(at-s.Start) / uint64(s.Step))
	s.lengthen(i + 1)
	s.Counts[i] += n
}

// End is the end of the last bucket, in Unix nanoseconds.
func (s *Series) End() int64 { return s.At(len(s.Counts)) }

// At is the beginning of bucket i, in Unix nanoseconds.
func (s *Series) At(i int) int64 { return s.Start + int64(i)*int64(s.Step) }

// Merge adds other's counts and keeps no reference to it.
func (s *Series) Merge(other *Series) {
	if len(other.Counts) == 0 {
		return
	}
	s.cover(max(s.Step, other.Step), other.Start, other.End()-1)
	s.addCovered(other)
}

// addCovered adds the counts of a series that lies within this one, at the same step or a narrower one.
func (s *Series) addCovered(other *Series) {
	if len(other.Counts) == 0 {
		return
	}
	offset, each := uint64(other.Start-s.Start)/uint64(other.Step), uint64(s.Step/other.Step)
	into, left, sum := s.Counts[offset/each:], each-offset%each, uint32(0)
	for _, n := range other.Counts {
		if left == 0 {
			into[0] += sum
			into, left, sum = into[1:], each, 0
		}
		sum, left = sum+n, left-1
	}
	into[0] += sum
}

// Over gives the counts for every bucket that a bounded range touches, at a
// step from StepFor that is no narrower than the series' own.
func (s *Series) Over(r Range, step time.Duration) []int64 {
	first := BucketOf(r.From.UnixNano(), step)
	counts := make([]int64, BucketOf(r.To.UnixNano()-1, step)-first+1)
	for i, n := range s.Counts {
		if at := BucketOf(s.At(i), step) - first; at >= 0 && at < int64(len(counts)) {
			counts[at] += int64(n)
		}
	}
	return counts
}

// cover makes room for first to last, at step or wider.
func (s *Series) cover(step time.Duration, first, last int64) {
	if len(s.Counts) > 0 {
		first, last = min(first, s.Start), max(last, s.End()-1)
	}
	step = fittingStep(step, first, last)
	start := BucketOf(first, step) * int64(step)
	length := int(BucketOf(last, step)-BucketOf(first, step)) + 1
	if step == s.Step && start == s.Start {
		s.lengthen(length)
		return
	}
	var room [MaxBuckets]uint32
	old := Series{Step: s.Step, Start: s.Start, Counts: append(room[:0], s.Counts...)}
	s.Step, s.Start, s.Counts = step, start, s.Counts[:0]
	s.lengthen(length)
	s.addCovered(&old)
}

// lengthen adds empty buckets up to a length. It never takes room for more than MaxBuckets, as a census holds tens of thousands of series.
func (s *Series) lengthen(length int) {
	if length > cap(s.Counts) {
		s.Counts = append(make([]uint32, 0, min(MaxBuckets, max(length, 4*cap(s.Counts)))), s.Counts...)
	}
	if from := len(s.Counts); from < length {
		s.Counts = s.Counts[:length]
		clear(s.Counts[from:])
	}
}
