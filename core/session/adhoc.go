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

// Choice names logs in any of the ways that a command line has. All are read as one.
type Choice struct {
	// Sources holds names of configured sources, as query.JoinNames writes them.
	Sources string
	// Paths are files, folders, globs or StreamPath.
	Paths []string
	// URL is a cluster that is not configured, and Access how to reach it.
	URL    string
	Access config.Access
	// Profile names a configured field profile for Paths and URL.
	Profile string
}

// Choose makes the chosen logs the default source.
func (s *Session) Choose(choice Choice) error {
	sources, err := s.unconfigured(choice)
	if err != nil {
		return err
	}
	for _, src := range sources {
		s.register(src)
	}
	if choice.Sources != "" || len(sources) == 0 {
		named, err := s.Source(choice.Sources)
		if err != nil {
			return err
		}
		sources = append(sources, named)
	}
	// Beside other logs a missing file would only be a warning, though it is most often a word that lost its quotes.
	if len(choice.Paths) > 0 && len(sources) > 1 {
		if _, err := sources[0].Provider(); fault.Is(err, fault.FileNotFound) {
			return fault.From(err).WithHint("Check the path. If it is part of a flag's value, put quotes around that value.")
		}
	}
	s.adopt(combine(sources))
	return nil
}

// UseFiles makes files, folders, globs or StreamPath the default source.
func (s *Session) UseFiles(paths []string, profile string) error {
	return s.Choose(Choice{Paths: paths, Profile: profile})
}

// unconfigured makes sources of a choice's files and of its URL.
func (s *Session) unconfigured(choice Choice) ([]*Source, error) {
	configuration := s.Config()
	fields, known := configuration.Profiles[choice.Profile]
	if choice.Profile != "" && !known {
		return nil, fault.Invalid("there is no profile %q", fault.Echo(choice.Profile)).WithHint("Define it as [profiles.NAME] in %s.", configuration.Path)
	}
	var sources []*Source
	add := func(given *config.Source, words ...string) {
		if choice.Profile != "" {
			given.Profile, given.Fields, words = choice.Profile, fields.Roles(), append(words, "--profile", choice.Profile)
		}
		if _, isDemo := demoScenario(given.Name); isDemo || configuration.Sources[given.Name] != nil || strings.HasPrefix(given.Name, viewPrefix) {
			given.Name = "./" + given.Name
		}
		src := s.newSource(given, words...)
		src.AdHoc, src.unconfigured = true, true
		sources = append(sources, src)
	}
	if len(choice.Paths) > 0 {
		add(&config.Source{Name: nameOfFiles(choice.Paths), Provider: config.ProviderFiles, Paths: choice.Paths}, pathWords(choice.Paths)...)
	}
	if choice.URL != "" {
		access := choice.Access
		if access.CAFile != "" {
			access.CAFile = absolutePaths([]string{access.CAFile})[0]
		}
		cluster, err := config.AdHoc(choice.URL, access)
		if err != nil {
			return nil, err
		}
		words := []string{"--url", cluster.URL}
		for _, flag := range [][2]string{{"--auth", access.Auth}, {"--ca-file", access.CAFile}, {"--tls-server-name", access.TLSServerName}} {
			if flag[1] != "" {
				words = append(words, flag[:]...)
			}
		}
		add(cluster, words...)
		sources[len(sources)-1].access = access
	}
	return sources, nil
}

func nameOfFiles(paths []string) string {
	name := filepath.Base(paths[0])
	if paths[0] == StreamPath {
		name = "stdin"
	}
	if len(paths) > 1 {
		name += " +" + strconv.Itoa(len(paths)-1)
	}
	return name
}

func absolutePaths(paths []string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil && path != StreamPath {
			paths[i] = absolute
		}
	}
	return paths
}

// pathWords names files so that a command runs from any folder, and stays short
// when a shell has expanded a glob.
func pathWords(paths []string) []string {
	words := absolutePaths(paths)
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
