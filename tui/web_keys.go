package tui

import (
	"context"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/websearch"
	"github.com/searchops-dev/searchops/tui/widget"
)

// webKeys manages the pool of web search keys. It never holds a key beyond the
// form in which it is typed.
type webKeys struct {
	page
	keys []websearch.Key
	// verdicts are those of the tests run here, by reference.
	verdicts map[string]websearch.Verdict
	list     widget.Pane
}

func (a *app) newWebKeys() *webKeys {
	k := &webKeys{verdicts: map[string]websearch.Verdict{}}
	k.list.Title = "Web search keys"
	k.page = a.newPage("Web keys", a.owner().scope.place(), &k.list)
	return k
}

func (k *webKeys) load() { fetch(&k.page, core.WebKeysList, struct{}{}, k.show) }

func (k *webKeys) show(result *core.WebKeysResult) {
	k.keys, k.answer.totals = result.Keys, []string{doc.Counted(int64(len(result.Keys)), "key")}
	if result.Done != "" {
		clear(k.verdicts)
		k.app.confirm(result.Done)
	}
}

func (k *webKeys) layout(body widget.Rect) {
	columns := widget.Columns{
		{Title: "Key", Width: 5},
		{Title: "Reference", Width: max(9, widget.Widest(k.keys, body.W/3, func(key websearch.Key) string { return key.Ref }))},
		{Title: "Found in", Width: when(body.W >= 100, 12)},
		{Title: "State", Width: max(5, widget.Widest(k.keys, 16, func(key websearch.Key) string { return string(key.State) }))},
		{Width: widget.Rest},
	}
	inks := map[websearch.State]widget.Style{
		websearch.Active: widget.Success, websearch.RateLimited: widget.Warning, websearch.Exhausted: widget.Warning,
		websearch.Revoked: widget.Error, websearch.Missing: widget.Muted,
	}
	k.list.Header, k.list.Count = columns.Header(), len(k.keys)
	k.list.Blank = k.blank("No key: searches run in keyless mode, which has tight limits")
	k.list.Row = func(i int) line {
		key := k.keys[i]
		var until, verdict line
		if !key.Until.IsZero() {
			until = line{muted("until " + clock(key.Until, time.DateTime) + " UTC")}
		}
		if v, tested := k.verdicts[key.Ref]; tested && v.Works {
			verdict = line{styled(widget.Success, "✓ "+v.Detail)}
		} else if tested {
			verdict = line{styled(widget.Error, "✗ "+v.Detail)}
		}
		return columns.Row(line{strong(key.Label)}, line{plain(key.Ref)}, line{muted(string(key.Origin))}, line{inks[key.State].Of(string(key.State))}, dotted(until, verdict))
	}
	k.list.Place(body)
}

func (k *webKeys) bindings() []binding {
	key, ok := chosen(&k.list, k.keys)
	selected := func() string { return unless(ok, "Nothing is selected.") }
	return []binding{
		{keys: "enter", help: "Test the key", label: "test", run: func() { k.test(key.Ref) }, lacks: selected},
		{keys: "n", help: "Add a key", label: "add", run: k.add},
		{keys: "R", help: "Replace the key, after confirmation", label: "replace", run: func() { k.change(key, "Replace", k.replace) }, lacks: selected},
		{keys: "d delete", help: "Remove the key, after confirmation", label: "remove", run: func() { k.change(key, "Remove", k.remove) }, lacks: selected},
		{keys: "T", help: "Test every key", label: "test all", run: func() { k.test("") }, lacks: selected},
	}
}

func (k *webKeys) test(ref string) {
	run(k.app, &k.request, core.WebKeysTest, core.WebKeyTestInput{Name: ref}, func(result *core.WebKeysTestResult) {
		for _, verdict := range result.Keys {
			k.verdicts[verdict.Ref] = verdict
		}
		k.load()
	})
}

// change asks for confirmation, unless the key is one that cannot be changed from here.
func (k *webKeys) change(key websearch.Key, verb string, do func(ref string)) {
	session := k.app.session
	attempt(k.app, func(context.Context) (websearch.Key, error) { return websearch.ChangeableKey(session, key.Ref) }, func(websearch.Key) {
		if k.app.top() == screen(k) {
			k.app.askFirst(verb+" "+key.Label+" ("+key.Ref+")?", strings.ToLower(verb)+" it", func() { do(key.Ref) })
		}
	})
}

func (k *webKeys) add() {
	enterKey(k, "Add a key", core.WebKeysAdd, func(secret string) core.WebKeyAddInput { return core.WebKeyAddInput{Secret: secret} })
}

func (k *webKeys) replace(ref string) {
	enterKey(k, "Replace "+ref, core.WebKeysReplace, func(secret string) core.WebKeyChangeInput {
		return core.WebKeyChangeInput{Name: ref, Secret: secret, Confirmed: true}
	})
}

func (k *webKeys) remove(ref string) {
	session := k.app.session
	attempt(k.app, func(ctx context.Context) (*core.WebKeysResult, error) {
		return core.WebKeysRemove.Run(ctx, session, core.WebKeyChangeInput{Name: ref, Confirmed: true})
	}, k.show)
}

func enterKey[I any](k *webKeys, title string, op *core.Op[I, *core.WebKeysResult], input func(secret string) I) {
	secret := secretField("Key", "Kept in the owner-only credential store. Only its last four characters are ever shown.")
	f := k.app.fill(title, "store", secret)
	f.submit = func() {
		run(k.app, &f.request, op, input(secret.value()), func(result *core.WebKeysResult) {
			f.close()
			k.show(result)
		})
	}
}
