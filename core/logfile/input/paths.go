package input

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/searchops-dev/searchops/core/fault"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// expand lists the files that paths name, in the order given; those of a folder
// or a glob come by name, with each rotated set oldest first. The error names the
// first path that gives no file.
func expand(paths []string) (names []string, skipped []Skip, err error) {
	for _, path := range paths {
		matches := []string{path}
		_, missing := os.Stat(path)
		if path != Stdin && missing != nil {
			matches, _ = filepath.Glob(path) // a malformed pattern is a name that does not exist
		}
		before := len(names) + len(skipped)
		var found []string
		for _, match := range matches {
			if info, err := os.Stat(match); match != Stdin && err == nil && info.IsDir() {
				found, skipped = walk(match, found, skipped)
			} else {
				found = append(found, match)
			}
		}
		if names = append(names, found...); len(names)+len(skipped) == before && err == nil {
			err = notFound(path, missing)
		}
	}
	return oldestFirst(names), skipped, err
}

func notFound(path string, cause error) error {
	switch {
	case cause == nil:
		return fault.New(fault.FileNotFound, "the folder %s holds no files", path).WithHint("Name a log file, or a folder that has some.")
	case errors.Is(cause, fs.ErrPermission):
		return fault.New(fault.FileUnreadable, "cannot read %s: permission denied", path).WithHint("Run as a user who may read it.")
	case strings.ContainsAny(path, "*?["):
		return fault.New(fault.FileNotFound, "no file matches %s", path).WithHint("Check the pattern; name a folder to read everything below it.")
	default:
		return fault.New(fault.FileNotFound, "there is no file %s", path).WithHint("Check the path, or pipe the logs in and name - as the file.")
	}
}

// walk adds the files below a folder. It leaves out hidden names, and follows links to files only.
func walk(folder string, names []string, skipped []Skip) ([]string, []Skip) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		skipped = append(skipped, Skip{Name: folder, Reason: reason(err)})
	}
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			names, skipped = walk(name, names, skipped)
		case entry.Type().IsRegular():
			names = append(names, name)
		case entry.Type()&fs.ModeSymlink != 0:
			if info, err := os.Stat(name); err != nil || info.Mode().IsRegular() {
				names = append(names, name)
			}
		}
	}
	return names, skipped
}

// reason is an error without the operation and the path, which the caller names better.
func reason(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}

// rotation is a file's place in its rotated set.
type rotation struct {
	// set is the folder and the name without what rotation and compression added.
	set string
	// date is the one in the name. number counts up with age.
	date   string
	number int
}

var (
	rotationSuffix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:[._-]((?:19|20)\d\d-?[01]\d-?[0-3]\d(?:[T_.-]?\d\d[\d_.:-]*)?|1\d{9}))?(?:\.(\d{1,3}))?$`)
	})
	archiveExtensions = []string{".gz", ".zst", ".zstd", ".bz2"}
	textExtensions    = []string{".log", ".txt", ".out", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".logfmt"}
)

func rotationOf(name string) rotation {
	r := rotation{set: name}
	strip := func(extensions []string) {
		if ext := filepath.Ext(r.set); slices.Contains(extensions, strings.ToLower(ext)) && len(ext) < len(filepath.Base(r.set)) {
			r.set = strings.TrimSuffix(r.set, ext)
		}
	}
	strip(archiveExtensions)
	for range 2 { // "app.log.1" and "app.1.log"
		if r.set != "" && r.set[len(r.set)-1]-'0' <= 9 {
			parts := rotationSuffix().FindStringSubmatch(r.set)
			r.set, r.date = strings.TrimSuffix(r.set, parts[0]), cmp.Or(r.date, parts[1])
			if number, err := strconv.Atoi(parts[2]); err == nil {
				r.number = number + 1
			}
		}
		strip(textExtensions)
	}
	return r
}

func (r rotation) rotated() bool { return r.date != "" || r.number > 0 }

// oldestFirst gathers each rotated set where its first member stands, oldest first.
func oldestFirst(names []string) []string {
	places, first := make(map[string]rotation, len(names)), map[string]int{}
	for i, name := range names {
		places[name] = rotationOf(name)
		if _, seen := first[places[name].set]; !seen {
			first[places[name].set] = i
		}
	}
	slices.SortStableFunc(names, func(x, y string) int {
		a, b := places[x], places[y]
		byNumber := b.number - a.number
		if a.date != "" { // within one day, numbers count up with time
			byNumber = -byNumber
		}
		return cmp.Or(first[a.set]-first[b.set], strings.Compare(cmp.Or(a.date, "~"), cmp.Or(b.date, "~")), byNumber)
	})
	return names
}
