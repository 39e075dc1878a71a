package wrap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcptend/mcptend/internal/hostfile"
	"github.com/mcptend/mcptend/internal/hosts"
	"github.com/mcptend/mcptend/internal/redact"
	"github.com/mcptend/mcptend/internal/ui"
)

// Show prints a plan as a diff of each entry's command. It copies no line of the
// file, since any of them may hold a secret. short abbreviates a path.
func (p *Planner) Show(out ui.Output, plan *Plan, short func(string) string) {
	if len(plan.Changes)+len(plan.Skips) == 0 {
		return
	}
	line := func(style ui.Style, text string) { fmt.Fprintln(out, out.Paint(style, redact.Line(text))) }
	label := func(e *hosts.Entry) string {
		if e.Scope == hosts.Local {
			return e.Name + " (" + short(e.Folder) + ")"
		}
		return e.Name
	}
	title := short(plan.Document.Path)
	if host := plan.Document.Host.Title; host != "" {
		title += " (" + host + ")"
	}
	line(ui.Bold, title)
	for _, c := range plan.Changes {
		line(ui.Plain, "  "+label(c.Entry))
		for _, text := range fold(out, "-   ", c.render(c.Before)) {
			line(ui.Red, text)
		}
		for _, text := range fold(out, "+   ", c.render(c.After)) {
			line(ui.Green, text)
		}
	}
	for _, skip := range plan.Skips {
		line(ui.Dim, "  "+label(skip.Entry)+": skipped: "+redact.Text(skip.Why.Error()))
	}
	for _, warning := range p.warnings(plan) {
		for _, text := range ui.Wrap("  Warning: "+warning, out.Width) {
			line(ui.Yellow, text)
		}
	}
	fmt.Fprintln(out)
}

// fold breaks a command between its words, which a terminal would cut anywhere.
func fold(out ui.Output, sign, command string) (lines []string) {
	line := sign
	for word := range strings.SplitAfterSeq(command, `", `) {
		if out.Terminal && line != sign && ui.Width(line)+ui.Width(word) > out.Width {
			lines, line = append(lines, strings.TrimSuffix(line, " ")), sign+"  "
		}
		line += word
	}
	return append(lines, line)
}

// render writes the command with a prefix, in its file's syntax.
func (c Change) render(prefix []string) string {
	const maxWidth = 2000
	words := quoted(slices.Concat(redact.Args(prefix), redact.Args(c.Command())))
	key := func(name string) string { return `"` + name + `": ` }
	if c.Entry.Document.File.TOML {
		key = func(name string) string { return name + " = " }
	}
	list := func(words []string) string { return "[" + ui.Truncate(strings.Join(words, ", "), maxWidth) + "]" }
	switch command := c.Entry.CommandNode; {
	case command.Is(hostfile.Array):
		return key(command.Key) + list(words)
	case len(words) == 1:
		return key(command.Key) + words[0]
	default:
		return key(command.Key) + words[0] + ", " + key("args") + list(words[1:])
	}
}

func (p *Planner) warnings(plan *Plan) (warnings []string) {
	if len(plan.Changes) == 0 {
		return nil
	}
	d := plan.Document
	warn := func(applies bool, text string) {
		if applies {
			warnings = append(warnings, text)
		}
	}
	writes := func(binary string) bool {
		return slices.ContainsFunc(plan.Changes, func(c Change) bool { return len(c.After) > 0 && c.After[0] == binary })
	}
	warn(d.Host.Overwrites && d.Scope == hosts.User, d.Host.Title+" rewrites this file while it is running, and may overwrite the change. Quit it first.")
	warn(d.Host.HiddenPolicy && !p.Undo, "if your team allows "+d.Host.Title+"'s servers by command, wrapped ones will be blocked.")
	warn(p.Project && writes(bareName), "teammates who use this file will need mcptend on their PATH too, and so will you.")
	warn(writes(p.Binary) && d.Scope == hosts.Project, "this project's file gets a path that only this machine has. If it is shared, add --project.")
	warn(writes(p.Binary) && versions(p.Binary) > 0, `mcptend's path has a version in it. After an upgrade, run "mcptend wrap" again.`)
	warn(writes(p.Binary) && d.Host.SplitsCommand && strings.Contains(p.Binary, " "), d.Host.Title+" may split mcptend's path at its space. If so, move the binary and wrap again.")
	return warnings
}
