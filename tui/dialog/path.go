package dialog

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// ExpandHome replaces a leading ~/ with the home folder.
func ExpandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); found && err == nil {
		return home + string(filepath.Separator) + rest
	}
	return path
}

// CompletePath offers the entries of the folder being typed.
func CompletePath(before string) []Completion {
	dir, start := filepath.Split(before)
	entries, _ := os.ReadDir(cmp.Or(ExpandHome(dir), ".")) // a folder that cannot be read has nothing to offer
	var offers []Completion
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && name[0] == '.' {
			continue
		}
		if entry.IsDir() {
			name += string(filepath.Separator)
		}
		offers = append(offers, Completion{Label: name, Replacement: dir + name})
	}
	return offers
}
