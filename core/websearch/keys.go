package websearch

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/credential"
	"github.com/searchops-dev/searchops/core/fault"
)

// Key describes a key without its value.
type Key struct {
	Ref string `json:"ref"`
	// Label is … and the last four characters.
	Label  string            `json:"key,omitempty"`
	Origin credential.Origin `json:"origin,omitempty"`
	State  State             `json:"state"`
	// Until is when a key that is resting comes back.
	Until time.Time `json:"until,omitzero"`
}

// List describes the keys in the order of their turns.
func (p *Pool) List() ([]Key, error) {
	keys, err := p.keys()
	listed, l := make([]Key, len(keys)), p.readLedger()
	for i, k := range keys {
		listed[i] = p.describe(k, l)
	}
	return listed, err
}

func (p *Pool) describe(k key, l *ledger) Key {
	if k.value == "" {
		return Key{Ref: k.ref, State: Missing}
	}
	s := l.Keys[k.fingerprint()].at(p.Now())
	return Key{Ref: k.ref, Label: k.label(), Origin: k.origin, State: s.State, Until: s.Until}
}

// Changeable describes the key that Replace or Remove would act on, or says why they would not.
func (p *Pool) Changeable(name string) (Key, error) {
	k, _, err := p.changeable(name)
	return p.describe(k, p.readLedger()), err
}

// Add puts a key in the credential store under the first free reference.
func (p *Pool) Add(ctx context.Context, value string) (Key, error) {
	return p.change(ctx, "add", func() (key, error) {
		keys, err := p.keys()
		if err != nil {
			return key{}, err
		}
		for n := 1; n <= maxAddedKeys; n++ {
			if ref := AddedPrefix + strconv.Itoa(n); !slices.ContainsFunc(keys, func(k key) bool { return k.ref == ref }) {
				return p.set(ctx, ref, value, keys)
			}
		}
		return key{}, fault.New(fault.InvalidParameter, "the pool already has %d added keys", maxAddedKeys).WithHint("Remove one first.")
	})
}

// Replace gives a key a new value, if that is confirmed.
func (p *Pool) Replace(ctx context.Context, name, value string, confirmed bool) (Key, error) {
	return p.change(ctx, "replace", func() (key, error) {
		k, keys, err := p.changeable(name)
		if err != nil {
			return k, err
		}
		if !confirmed {
			return k, unconfirmed("replacing", k)
		}
		return p.set(ctx, k.ref, value, keys)
	})
}

// Remove deletes a key from the credential store, if that is confirmed.
func (p *Pool) Remove(ctx context.Context, name string, confirmed bool) (Key, error) {
	return p.change(ctx, "remove", func() (key, error) {
		k, _, err := p.changeable(name)
		switch {
		case err != nil:
			return k, err
		case k.value == "":
			return k, fault.New(fault.InvalidParameter, "%s is not set", k.ref).WithHint("Take it out of key_refs in the configuration.")
		case !confirmed:
			return k, unconfirmed("removing", k)
		}
		return k, p.store.Remove(ctx, k.ref)
	})
}

func (p *Pool) change(ctx context.Context, action string, change func() (key, error)) (Key, error) {
	var changed key
	err := p.audited(ctx, action, func() (_ key, err error) {
		changed, err = change()
		return changed, err
	})
	return p.describe(changed, p.readLedger()), err
}

func unconfirmed(doing string, k key) error {
	return fault.New(fault.InvalidParameter, "%s %s needs confirmation", doing, k.ref).WithHint("Nothing was changed. Answer y at the prompt, or pass --yes.")
}

func (p *Pool) set(ctx context.Context, ref, value string, keys []key) (key, error) {
	value = strings.Trim(value, "\uFEFF \t\r\n")
	if len(value) < shortestKey || strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"'`, r) }) {
		return key{ref: ref}, fault.New(fault.InvalidParameter, "that is not an API key").
			WithHint("Give one key alone, without quotes; it starts with tvly- and comes from app.tavily.com.")
	}
	k := key{ref, value, credential.FromStore}
	if at := slices.IndexFunc(keys, func(other key) bool { return other.value == value }); at >= 0 {
		return k, fault.New(fault.InvalidParameter, "that key is already in the pool as %s", keys[at].ref).
			WithHint("To bring back a key that was set aside, test it.")
	}
	return k, p.store.Set(ctx, ref, value)
}

func (p *Pool) changeable(name string) (key, []key, error) {
	keys, err := p.keys()
	if err != nil {
		return key{}, nil, err
	}
	k, err := find(keys, name)
	if err == nil && k.origin == credential.FromEnvironment {
		err = fault.New(fault.InvalidParameter, "%s comes from the environment, which searchops cannot change", k.ref).
			WithHint("Change or unset the variable, or take it out of key_refs in the configuration.")
	}
	return k, keys, err
}

// find picks a key by its reference or its last four characters. The name is
// never repeated, as it may be a whole key.
func find(keys []key, name string) (key, error) {
	var matches []key
	for _, k := range keys {
		if k.ref == name {
			return k, nil
		}
		if k.label() == "…"+strings.TrimLeft(name, "….") && name != "" {
			matches = append(matches, k)
		}
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	problem := "no key of the pool has that name"
	if len(matches) > 1 {
		problem = "several keys end in those characters"
	}
	return key{}, fault.New(fault.InvalidParameter, "%s", problem).
		WithHint("Name a key by its reference or its last four characters, as `searchops web keys list` shows them.")
}
