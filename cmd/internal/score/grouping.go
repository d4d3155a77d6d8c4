package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func scoreGrouping(ctx context.Context, binary string, files []string) error {
	var sumGA, sumFGA float64
	for _, file := range files {
		labels, messages, err := readLabelled(file)
		if err != nil {
			return err
		}
		assigned, err := assign(ctx, binary, messages)
		if err != nil {
			return err
		}
		if len(assigned) != len(labels) {
			return fmt.Errorf("%s: %d patterns were assigned to %d messages", file, len(assigned), len(labels))
		}
		ga, fga := agreement(labels, assigned)
		sumGA, sumFGA = sumGA+ga, sumFGA+fga
		fmt.Printf("%-32s GA %.3f  FGA %.3f\n", filepath.Base(file), ga, fga)
	}
	fmt.Printf("%-32s GA %.3f  FGA %.3f\n", "mean", sumGA/float64(len(files)), sumFGA/float64(len(files)))
	return nil
}

func readLabelled(file string) (labels, messages []string, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	if filepath.Ext(file) != ".csv" {
		for line := range strings.Lines(string(text)) {
			label, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			labels, messages = append(labels, label), append(messages, message)
		}
		return labels, messages, nil
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	if len(rows) == 0 || !slices.Contains(rows[0], "EventId") || !slices.Contains(rows[0], "Content") {
		return nil, nil, fmt.Errorf("%s lacks the columns EventId and Content", file)
	}
	label, message := slices.Index(rows[0], "EventId"), slices.Index(rows[0], "Content")
	for _, row := range rows[1:] {
		labels, messages = append(labels, row[label]), append(messages, row[message])
	}
	return labels, messages, nil
}

// assign gives the id of each message's pattern.
func assign(ctx context.Context, binary string, messages []string) (ids []string, err error) {
	var events bytes.Buffer
	for _, message := range messages {
		if err := json.NewEncoder(&events).Encode(map[string]string{"message": message}); err != nil {
			return nil, err
		}
	}
	command, cleanUp, err := searchops(ctx, binary, "patterns", "--assign", "-")
	if err != nil {
		return nil, err
	}
	defer cleanUp()
	command.Stdin = &events
	out, err := output(command)
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var assigned struct{ PatternID string }
		err = decoder.Decode(&assigned)
		ids = append(ids, assigned.PatternID)
	}
	return ids, err
}

// agreement gives the share of messages whose group is exactly the labelled one, and the F1 score over groups.
func agreement(labels, assigned []string) (ga, fga float64) {
	labelled, found, both := map[string]int{}, map[string]int{}, map[[2]string]int{}
	for i, label := range labels {
		labelled[label]++
		found[assigned[i]]++
		both[[2]string{label, assigned[i]}]++
	}
	var messages, groups float64
	for pair, size := range both {
		if size == max(labelled[pair[0]], found[pair[1]]) {
			messages, groups = messages+float64(size), groups+1
		}
	}
	return messages / float64(len(labels)), 2 * groups / float64(len(labelled)+len(found))
}
