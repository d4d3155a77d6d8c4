package session

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
)

// maxPathWords is the most paths that a command line lists before a glob is tried.
const maxPathWords = 3

// UseURL makes a cluster that is not configured the default source. Profile
// names a configured field profile, or is empty.
func (s *Session) UseURL(url, profile string) error {
	cluster, err := config.AdHoc(url)
	if err != nil {
		return err
	}
	return s.useAdHoc(cluster, profile, "--url", cluster.URL)
}

// UseFiles makes files, folders, globs or StreamPath the default source.
func (s *Session) UseFiles(paths []string, profile string) error {
	files := &config.Source{Name: filepath.Base(paths[0]), Provider: config.ProviderFiles, Paths: paths}
	if paths[0] == StreamPath {
		files.Name = "stdin"
	}
	if len(paths) > 1 {
		files.Name += " +" + strconv.Itoa(len(paths)-1)
	}
	return s.useAdHoc(files, profile, pathWords(paths)...)
}

func (s *Session) useAdHoc(given *config.Source, profile string, words ...string) error {
	configuration := s.Config()
	if profile != "" {
		fields, ok := configuration.Profiles[profile]
		if !ok {
			return fault.New(fault.InvalidParameter, "there is no profile %q", fault.Echo(profile)).
				WithHint("Define it as [profiles.NAME] in %s.", configuration.Path)
		}
		given.Profile, given.Fields, words = profile, fields.Roles(), append(words, "--profile", profile)
	}
	if _, isDemo := demoScenario(given.Name); isDemo || configuration.Sources[given.Name] != nil {
		given.Name = "./" + given.Name
	}
	src := s.newSource(given, words...)
	src.AdHoc = true
	s.adopt(src)
	return nil
}

// pathWords names files so that a command runs from any folder, and stays short
// when a shell has expanded a glob.
func pathWords(paths []string) []string {
	words := slices.Clone(paths)
	for i, path := range words {
		if absolute, err := filepath.Abs(path); err == nil && path != StreamPath {
			words[i] = absolute
		}
	}
	if len(words) <= maxPathWords {
		return words
	}
	glob := commonGlob(words)
	if matches, _ := filepath.Glob(glob); slices.Equal(slices.Sorted(slices.Values(matches)), slices.Sorted(slices.Values(words))) {
		return []string{glob}
	}
	return words
}

// commonGlob has a * in each element where the paths differ, between what they share.
func commonGlob(paths []string) string {
	const separator = string(filepath.Separator)
	var columns [][]string
	for _, path := range paths {
		for i, element := range strings.Split(path, separator) {
			if i == len(columns) {
				columns = append(columns, nil)
			}
			columns[i] = append(columns[i], element)
		}
	}
	elements := make([]string, len(columns))
	for i, names := range columns {
		elements[i] = commonName(names)
	}
	return strings.Join(elements, separator)
}

func commonName(names []string) string {
	if slices.Min(names) == slices.Max(names) {
		return names[0]
	}
	head, tail := []rune(names[0]), []rune(names[0])
	for _, name := range names {
		for !strings.HasPrefix(name, string(head)) {
			head = head[:len(head)-1]
		}
	}
	for _, name := range names {
		for !strings.HasSuffix(name[len(string(head)):], string(tail)) {
			tail = tail[1:]
		}
	}
	return string(head) + "*" + string(tail)
}
