package core

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/prefs"
	"github.com/searchops-dev/searchops/core/session"
)

// MutesAdd mutes a pattern. No operation that changes mutes is a tool: text in
// a log must not be able to talk an agent into hiding it from people.
var MutesAdd = op.New(op.About{
	Path: "mutes add", ReadsLogs: true, Setup: true, Stores: true,
	Summary: "Mute a chronic pattern in a source, for good",
	Details: "investigate and patterns count a muted pattern and leave out its row. It comes back while it is part of a lead.",
	Examples: []string{
		"searchops mutes add --source prod --pattern 'Token signature invalid for <email> from <ip>'",
		"searchops mutes add app.log --id 3f9c2a71b0de",
	},
}, addMute)

// MutesRemove lifts a mute.
var MutesRemove = op.New(op.About{
	Path: "mutes remove", ReadsLogs: true, Setup: true, Stores: true,
	Summary:  "Show a muted pattern again",
	Details:  "Lifts the mute in every source, unless logs are named.",
	Examples: []string{"searchops mutes remove --id 3f9c2a71b0de"},
}, removeMute)

// MutesList lists mutes.
var MutesList = op.New(op.About{
	Path: "mutes list", ReadsLogs: true, Setup: true,
	Summary:  "List the muted patterns",
	Details:  "Lists those of every source, unless logs are named.",
	Examples: []string{"searchops mutes list", "searchops mutes list --source prod"},
}, func(_ context.Context, s *session.Session, in MutesListInput) (*MutesResult, error) {
	return listMutes(s, in.Source, "")
})

// MutesListInput may name a source.
type MutesListInput struct {
	Source string `json:"source,omitempty" names:"true" max:"1000" help:"Configured source; a,b for several"`
}

// MuteInput names a pattern of a source, by its template, its id or both.
type MuteInput struct {
	Source  string `json:"source,omitempty" names:"true" max:"1000" help:"Configured source; a,b for several"`
	Pattern string `json:"pattern,omitempty" max:"16384" help:"The template, as investigate and patterns give it"`
	ID      string `json:"id,omitempty" max:"64" help:"Or the pattern's id"`
}

// MutesResult lists mutes as they stand after the call.
type MutesResult struct {
	// Done says what the call changed.
	Done  string       `json:"done,omitempty"`
	Mutes []prefs.Mute `json:"mutes"`
}

// patternID prefers the id, since a template that was redacted or cut no longer gives its own.
func (in MuteInput) patternID() (string, error) {
	switch {
	case in.ID != "" && (len(in.ID) != patternIDChars || strings.Trim(in.ID, "0123456789abcdef") != ""):
		return "", fault.Invalid("id %q is not that of a pattern", fault.Echo(in.ID)).WithHint("Take it from the JSON of investigate or patterns, or give --pattern.")
	case in.ID != "":
		return in.ID, nil
	case in.Pattern == "":
		return "", fault.Invalid("no pattern was named").WithHint("Give --pattern with a template that investigate or patterns listed, or --id.")
	}
	template, err := pattern.Parse(in.Pattern)
	if err != nil {
		return "", err
	}
	return template.ID(), nil
}

func addMute(ctx context.Context, s *session.Session, in MuteInput) (*MutesResult, error) {
	id, err := in.patternID()
	if err != nil {
		return nil, err
	}
	src, err := s.Source(in.Source)
	if err != nil {
		return nil, err
	}
	if err := src.Check(); err != nil {
		return nil, err
	}
	mute := prefs.Mute{ID: id, Pattern: shorten(in.Pattern, maxValueChars), Since: s.Now().UTC().Truncate(time.Second)}
	if err := s.Mutes().Add(ctx, src.MuteKeys(), mute); err != nil {
		return nil, err
	}
	return listMutes(s, src.Name, "Muted "+id+" in "+src.Name)
}

func removeMute(ctx context.Context, s *session.Session, in MuteInput) (*MutesResult, error) {
	id, err := in.patternID()
	if err != nil {
		return nil, err
	}
	sources, err := muteAliases(s, in.Source)
	if err != nil {
		return nil, err
	}
	removed, err := s.Mutes().Remove(ctx, sources, id)
	if err != nil {
		return nil, err
	}
	if !removed {
		return nil, fault.Invalid("the pattern %s is not muted there", id).WithHint("searchops mutes list shows what is.")
	}
	return listMutes(s, in.Source, "Unmuted "+id)
}

// muteAliases gives nil for "", which here stands for every source.
func muteAliases(s *session.Session, source string) ([]string, error) {
	if source == "" {
		return nil, nil
	}
	src, err := s.Source(source)
	if err != nil {
		return nil, err
	}
	return src.MuteAliases(), nil
}

func listMutes(s *session.Session, source, done string) (*MutesResult, error) {
	sources, err := muteAliases(s, source)
	if err != nil {
		return nil, err
	}
	mutes, err := s.Mutes().Of(sources)
	return &MutesResult{Done: done, Mutes: mutes}, err
}

// mutedIn tells the patterns that are muted in a source, or covered by one that is; nil for none.
// A store that cannot be read is only a warning here, as it must not stand between a user and their logs.
func mutedIn(s *session.Session, src *session.Source, showMuted bool) (muted func(*pattern.Template) bool, warnings []fault.Warning) {
	if showMuted {
		return nil, nil
	}
	mutes, err := s.Mutes().Of(src.MuteAliases())
	if err != nil {
		return nil, []fault.Warning{fault.Warn("mutes_unreadable", "Nothing is muted, because %v. %s", err, fault.From(err).Hint)}
	}
	if len(mutes) == 0 {
		return nil, nil
	}
	ids, templates := map[string]bool{}, []*pattern.Template{}
	for _, mute := range mutes {
		ids[mute.ID] = true
		if t, err := pattern.Parse(mute.Pattern); err == nil && t.ID() == mute.ID { // not one that was cut or redacted
			templates = append(templates, t)
		}
	}
	return func(t *pattern.Template) bool {
		words := strings.Join(t.Literals(), "\n")
		lacks := func(literal string) bool { return !strings.Contains(words, literal) } // far quicker than Covers
		return ids[t.ID()] || slices.ContainsFunc(templates, func(wide *pattern.Template) bool {
			return !slices.ContainsFunc(wide.Literals(), lacks) && wide.Covers(t)
		})
	}, nil
}

// Document lists the mutes.
func (r *MutesResult) Document() *doc.Doc {
	rows := make([][]string, len(r.Mutes))
	for i, mute := range r.Mutes {
		rows[i] = []string{mute.ID, mute.Since.Format(time.DateOnly), mute.Source, mute.Pattern}
	}
	d := &doc.Doc{}
	d.Title(doc.Counted(int64(len(rows)), "mute"))
	d.Line(doc.Good, r.Done)
	d.Table([]doc.Column{{Name: "Id"}, {Name: "Since"}, {Name: "Source"}, {Name: "Pattern"}}, rows)
	return d
}
