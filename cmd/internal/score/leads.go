package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/searchops-dev/searchops/core/investigate"
)

// truth is a case's truth.json.
type truth struct {
	// Onset is nil for a case in which nothing went wrong.
	Onset *time.Time
	// Within is how many seconds after Onset the reported one may lie; 20 if it is not given.
	Within float64
	// Service must match that of the first lead, and each of Says the first three leads.
	Service string
	Says    []string
	// Also names more folders of logs, relative to the case, and Args more arguments.
	Also, Args []string
}

func scoreLeads(ctx context.Context, binary string, suites []string) error {
	for _, suite := range suites {
		labels, err := filepath.Glob(filepath.Join(suite, "*", "truth.json"))
		if err != nil {
			return err
		}
		right, all := map[bool]int{}, map[bool]int{}
		for _, label := range labels {
			want, got, err := investigateCase(ctx, binary, label)
			if err != nil {
				return fmt.Errorf("%s: %w", label, err)
			}
			calm := want.Onset == nil
			all[calm]++
			if miss := want.miss(got); miss != "" {
				fmt.Printf("  %s: %s\n", filepath.Dir(label), miss)
			} else {
				right[calm]++
			}
		}
		fmt.Printf("%s: %d of %d incidents right, %d of %d calm cases without a lead\n", suite, right[false], all[false], right[true], all[true])
	}
	return nil
}

func investigateCase(ctx context.Context, binary, label string) (want truth, got investigate.Package, err error) {
	text, err := os.ReadFile(label)
	if err != nil {
		return want, got, err
	}
	want.Within = 20
	if err := json.Unmarshal(text, &want); err != nil {
		return want, got, err
	}
	args := append([]string{"investigate", "--json"}, want.Args...)
	for _, folder := range append([]string{"logs"}, want.Also...) {
		path := filepath.Join(filepath.Dir(label), folder)
		if _, err := os.Stat(path); err == nil {
			args = append(args, path)
		}
	}
	command, cleanUp, err := searchops(ctx, binary, args...)
	if err != nil {
		return want, got, err
	}
	defer cleanUp()
	if text, err = output(command); err == nil {
		err = json.Unmarshal(text, &got)
	}
	return want, got, err
}

// miss says what is wrong with a package; nothing if its first lead is right.
func (t *truth) miss(p investigate.Package) string {
	const earliest, leadsRead = -5 * time.Second, 3
	matches := func(expression, text string) bool {
		matched, err := regexp.MatchString("(?i)"+expression, text)
		return err == nil && matched
	}
	switch {
	case len(p.Leads) == 0 && t.Onset == nil:
		return ""
	case len(p.Leads) == 0:
		return "no lead"
	case t.Onset == nil:
		return "a false alarm: " + p.Leads[0].Title
	case !matches(t.Service, p.Leads[0].Service):
		return "leads with " + p.Leads[0].Service
	}
	if late := p.Leads[0].Since.Sub(*t.Onset); late < earliest || late.Seconds() > t.Within {
		return fmt.Sprintf("the onset is off by %s", late.Round(time.Second))
	}
	told, _ := json.Marshal(p.Leads[:min(len(p.Leads), leadsRead)]) // it was decoded from JSON
	for _, fact := range t.Says {
		if !matches(fact, string(told)) {
			return "does not say " + fact
		}
	}
	return ""
}
