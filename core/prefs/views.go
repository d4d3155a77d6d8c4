package prefs

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/query"
)

// View is a scope under a name. Its times stay as they were written, so 1h is always the last hour.
type View struct {
	Name  string      `json:"name"`
	Scope query.Scope `json:"scope"`
	query.BaselineChoice
	// Paths and URL name logs that are not configured. They are read along with Scope.Source.
	Paths []string `json:"paths,omitempty"`
	URL   string   `json:"url,omitempty"`
	// The rest says how those are read, as the flags of these names do.
	Profile       string `json:"profile,omitempty"`
	Timezone      string `json:"timezone,omitempty"`
	DateOrder     string `json:"dateOrder,omitempty"`
	InputFormat   string `json:"inputFormat,omitempty"`
	Auth          string `json:"auth,omitempty"`
	CAFile        string `json:"caFile,omitempty"`
	TLSServerName string `json:"tlsServerName,omitempty"`
}

func (v View) complete() bool { return v.Name != "" }

// Views is the store of saved views.
type Views struct{ file file[View] }

// ViewsIn returns the store in a data folder. It touches no file.
func ViewsIn(dataDir string) Views { return Views{file[View]{filepath.Join(dataDir, "views.json")}} }

// All lists the views by name.
func (s Views) All() ([]View, error) { return s.file.read() }

// Get finds a view.
func (s Views) Get(name string) (View, error) {
	all, err := s.All()
	if err != nil {
		return View{}, err
	}
	at, err := find(all, name)
	if err != nil {
		return View{}, err
	}
	return all[at], nil
}

// Add saves a view. One of the same name is overwritten only if replace is set.
func (s Views) Add(ctx context.Context, view View, replace bool) error {
	return s.file.update(ctx, func(all []View) ([]View, error) {
		others := slices.DeleteFunc(all, func(v View) bool { return v.Name == view.Name })
		if len(others) < len(all) && !replace {
			return nil, fault.Invalid("there is already a view %q", view.Name).WithHint("Choose another name, or add --replace.")
		}
		return slices.SortedFunc(slices.Values(append(others, view)), func(a, b View) int { return strings.Compare(a.Name, b.Name) }), nil
	})
}

// Remove deletes a view.
func (s Views) Remove(ctx context.Context, name string) error {
	return s.file.update(ctx, func(all []View) ([]View, error) {
		at, err := find(all, name)
		if err != nil {
			return nil, err
		}
		return slices.Delete(all, at, at+1), nil
	})
}

func find(all []View, name string) (int, error) {
	names := make([]string, len(all))
	for i, view := range all {
		names[i] = view.Name
	}
	if at := slices.Index(names, name); at >= 0 {
		return at, nil
	}
	unknown := fault.Invalid("there is no view %q", fault.Echo(name))
	if len(all) == 0 {
		return 0, unknown.WithHint("Save one with searchops views add NAME and a scope.")
	}
	return 0, unknown.WithHint("The views are: %s.", strings.Join(names, ", "))
}
