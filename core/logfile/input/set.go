// Package input presents files, folders, globs, archives and pipes as plain
// lines that can be read at any offset, and tracks them as they change.
package input

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/tasks"
)

// Set is the inputs that some paths name. It is safe for concurrent use.
type Set struct {
	// KeepBytes, if set before the first List, bounds what is kept of a pipe; its oldest lines go first.
	KeepBytes int64

	paths     []string
	stdin     io.Reader
	stdinName string
	// life ends the work in the background when the set is closed.
	life context.Context
	stop context.CancelFunc

	mu sync.Mutex
	// known holds the last listing's files, and pipes every pipe ever opened: it cannot be read again.
	known []View
	pipes map[string]*File
}

// Skip is a file that could not be read.
type Skip struct{ Name, Reason string }

// Listing is the state of a Set at one moment.
type Listing struct {
	Views   []View
	Skipped []Skip
	// Missing is the error for a path that gave no file.
	Missing error

	releases []func()
}

// Release lets the files be closed once they are no longer listed, and lets pipes drop their oldest lines.
func (l Listing) Release() {
	for _, release := range l.releases {
		release()
	}
}

func (l *Listing) add(view View) {
	if l.releases = append(l.releases, view.Hold()); view.Pipe {
		first, release := view.spool.hold()
		firstOfSpans, releaseSpans := view.spool.spans.hold()
		view.Dropped, view.DroppedLines, view.droppedSpans = first.start, first.lines, firstOfSpans.start
		l.releases = append(l.releases, release, releaseSpans)
	}
	l.Views = append(l.Views, view)
}

// NewSet reads nothing yet. The path "-" stands for stdin, which goes by stdinName.
func NewSet(paths []string, stdin io.Reader, stdinName string) *Set {
	life, stop := context.WithCancel(context.Background())
	return &Set{paths: paths, stdin: stdin, stdinName: stdinName, life: life, stop: stop, pipes: map[string]*File{}}
}

// Check reports a path that names no file, without opening any.
func (s *Set) Check() error {
	_, _, err := expand(s.paths)
	return err
}

// List looks at the paths afresh. A file that was only appended to or renamed
// keeps its *File; one that was rewritten or truncated gets a new one. The
// caller must release the listing.
func (s *Set) List() Listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	names, skipped, missing := expand(s.paths)
	listing := Listing{Skipped: skipped, Missing: missing}
	old := indexViews(s.known)
	views, errs := make([]View, len(names)), make([]error, len(names))
	var pipes sync.Mutex
	var group tasks.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			views[i], errs[i] = s.look(name, old, &pipes)
			return nil
		})
	}
	_ = group.Wait()
	var listed viewIndex
	for i, view := range views {
		if errs[i] != nil {
			listing.Skipped = append(listing.Skipped, Skip{names[i], reason(errs[i])})
		} else if _, twice := listed.find(view.info, view.File); !twice {
			listed.add(view)
			listing.add(view)
			view.Hold() // for known
		} else if view.holds.Load() == 0 { // opened under a second name
			view.close()
		}
	}
	for _, view := range s.known {
		view.release()
	}
	s.known = slices.Clone(listing.Views)
	return listing
}

// Beside lists the older members of a file's rotated set that a listing lacks,
// oldest first. An archive is left out while the file that it is made from is there.
func (s *Set) Beside(file View, listed Listing) (beside Listing) {
	set, _ := file.Rotated()
	entries, _ := os.ReadDir(filepath.Dir(file.Name)) // with no folder there are no copies
	var names []string
	for _, entry := range entries {
		name := filepath.Join(filepath.Dir(file.Name), entry.Name())
		if r := rotationOf(name); r.set == filepath.Clean(set) && name != filepath.Clean(file.Name) && entry.Type().IsRegular() && r.rotated() &&
			!slices.ContainsFunc(names, func(plain string) bool { return rotationOf(plain) == r }) {
			names = append(names, name)
		}
	}
	known := indexViews(listed.Views)
	for _, name := range oldestFirst(names) {
		if view, err := s.open(name); err != nil {
			continue
		} else if _, isListed := known.find(view.info, nil); isListed {
			view.close()
		} else {
			beside.add(view)
		}
	}
	return beside
}

func (s *Set) look(name string, old viewIndex, pipes *sync.Mutex) (View, error) {
	var info os.FileInfo
	if name != Stdin {
		var err error
		if info, err = os.Stat(name); err != nil {
			return View{}, err
		}
	}
	if name != Stdin && name != os.DevNull && info.Mode()&os.ModeDevice != 0 {
		return View{}, errors.New("it is a device")
	}
	if name == Stdin || !info.Mode().IsRegular() {
		pipes.Lock()
		defer pipes.Unlock()
		return s.pipe(name), nil
	}
	if view, ok := old.find(info, nil); ok {
		if view, ok = view.Grown(); ok {
			view.Name = name
			return view, nil
		}
	}
	return s.open(name)
}

func (s *Set) pipe(path string) View {
	name, open := path, func() (io.Reader, error) { return os.Open(path) }
	if path == Stdin {
		name, open = s.stdinName, func() (io.Reader, error) { return struct{ io.Reader }{s.stdin}, nil } // not ours to close
	}
	if s.pipes[path] == nil {
		s.pipes[path] = &File{Pipe: true, Written: time.Now(), spool: newSpool(s.life, open, origin{name: name})}
		for _, kept := range []*spool{s.pipes[path].spool, s.pipes[path].spool.spans} {
			kept.keep, kept.segmentBytes = s.KeepBytes, cmp.Or(s.KeepBytes/8, segmentBytes)
		}
	}
	return View{File: s.pipes[path], Name: name}
}

// Close stops reading and releases the files.
func (s *Set) Close() {
	s.stop()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, view := range s.known {
		view.close()
	}
	s.known = nil
}

// viewIndex finds a view by the file on disk that it shows.
type viewIndex map[uint64][]View

func indexViews(views []View) (index viewIndex) {
	for _, view := range views {
		index.add(view)
	}
	return index
}

func (index *viewIndex) add(view View) {
	if *index == nil {
		*index = viewIndex{}
	}
	key := fileKey(view.info)
	(*index)[key] = append((*index)[key], view)
}

func (index viewIndex) find(info os.FileInfo, pipe *File) (View, bool) {
	for _, view := range index[fileKey(info)] {
		if view.File == pipe || info != nil && view.info != nil && os.SameFile(info, view.info) {
			return view, true
		}
	}
	return View{}, false
}
