package pattern

import (
	"maps"
	"slices"
	"strings"
)

// Unite reconciles templates that were mined apart, as from several sources.
// into[i] stands for templates[i]: it is that template, or one that takes all its
// messages and those of others. Equal ones are the same pointer. overlaps holds
// the results that some message could match together with another result.
func Unite(templates []*Template) (into []*Template, overlaps map[*Template]bool) {
	byID := map[string]*Template{}
	for _, t := range templates {
		byID[t.ID()] = widest(byID[t.ID()], t)
	}
	into = make([]*Template, len(templates))
	byText := map[string]*Template{}
	for i, t := range templates {
		if wider := byID[t.ID()]; wider.Covers(t) {
			t = wider
		}
		if byText[t.text] == nil {
			byText[t.text] = t
		}
		into[i] = byText[t.text]
	}
	coveredBy, overlaps := compareAll(slices.SortedFunc(maps.Values(byText), func(a, b *Template) int { return strings.Compare(a.text, b.text) }))
	for i := range into {
		for coveredBy[into[i]] != nil {
			into[i] = coveredBy[into[i]]
		}
	}
	return into, overlaps
}

// widest joins two templates with the same id, which differ only in the forms of their values and in <query>.
func widest(a, b *Template) *Template {
	if a == nil || a.text == b.text {
		return b
	}
	if len(a.printed) < len(b.printed) {
		a, b = b, a
	}
	if len(a.printed) == len(b.printed) {
		pieces := slices.Clone(a.printed)
		for i, p := range b.printed {
			if ours := pieces[i].slot; ours != nil && p.slot != nil && ours != p.slot && ours.isValue() {
				forms := impliedForms(ours.forms) & impliedForms(p.slot.forms)
				if i > 0 && strings.HasSuffix(pieces[i-1].literal, "/") {
					forms = formID // which takes every value of a route
				}
				pieces[i].slot = slotFor(forms)
			}
		}
		if joined := newTemplate(pieces); !splitsToken(joined.pieces) {
			return joined
		}
	}
	return a
}

// compareAll gives, for each template that another covers, that other one, and
// which of the remaining ones overlap.
func compareAll(templates []*Template) (coveredBy map[*Template]*Template, overlaps map[*Template]bool) {
	var all index
	drafts := make([]*draft, len(templates))
	for i, t := range templates {
		drafts[i] = &draft{tokens: t.tokens(), shapes: []int{i}}
		all.add(drafts[i])
	}
	coveredBy, overlaps = map[*Template]*Template{}, map[*Template]bool{}
	others := make([][]*draft, len(templates))
	for i, d := range drafts {
		found, complete := all.overlapping(d.tokens)
		if others[i] = slices.DeleteFunc(found, func(other *draft) bool { return other == d }); !complete || templates[i].freeform != nil {
			overlaps[templates[i]] = true
			continue
		}
		if at := slices.IndexFunc(others[i], func(other *draft) bool {
			return templates[other.shapes[0]].freeform == nil && covers(other.tokens, d.tokens)
		}); at >= 0 {
			coveredBy[templates[i]], d.merged = templates[others[i][at].shapes[0]], true
		}
	}
	for i, d := range drafts {
		if !d.merged && slices.ContainsFunc(others[i], func(other *draft) bool { return !other.merged && !valuesDiffer(d.tokens, other.tokens) }) {
			overlaps[templates[i]] = true
		}
	}
	return coveredBy, overlaps
}

// valuesDiffer reports two overlapping templates that a route or a spelt-out
// value keeps apart after all. It compares from each end up to a slot for many tokens.
func valuesDiffer(a, b []token) bool {
	differ := func(x, y *token) bool {
		return x.class == classValue && y.class == classValue && x.text != "" && y.text != "" && !x.covers([]token{*y}) && !y.covers([]token{*x}) &&
			(x.route == nil || y.route == nil || !routesMeet(x.route.route, y.route.route))
	}
	for _, from := range [...]func(tokens []token, i int) *token{
		func(tokens []token, i int) *token { return &tokens[i] },
		func(tokens []token, i int) *token { return &tokens[len(tokens)-1-i] },
	} {
		for i := 0; i < min(len(a), len(b)) && !from(a, i).many() && !from(b, i).many(); i++ {
			if differ(from(a, i), from(b, i)) {
				return true
			}
		}
	}
	return false
}

// routesMeet reports routes whose words agree for as far as both spell them out.
func routesMeet(a, b []piece) bool {
	words := func(pieces []piece) (text string, open bool) {
		for _, p := range pieces {
			if text += p.literal; p.slot != nil && p.slot.forms != formPath {
				text += "\xff"
			}
		}
		return text, pieces[len(pieces)-1].slot == slotFor(formPath)
	}
	x, xOpen := words(a)
	y, yOpen := words(b)
	return x == y || xOpen && strings.HasPrefix(y, x) || yOpen && strings.HasPrefix(x, y)
}
