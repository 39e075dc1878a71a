package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/mcptend/mcptend/config"
	"github.com/mcptend/mcptend/internal/doctor"
	"github.com/mcptend/mcptend/internal/hosts"
	"github.com/mcptend/mcptend/internal/proc"
	"github.com/mcptend/mcptend/internal/runflags"
	"github.com/mcptend/mcptend/internal/store"
)

// doctorPlan is the servers to start, and what was found without starting any.
type doctorPlan struct {
	patients      []doctor.Patient
	faults, setup []doctor.Finding // of the files; of each server
}

func (f doctorFlags) planConfigured(names []string) (plan doctorPlan, _ error) {
	c, entries, err := f.choose(names)
	if err != nil {
		return plan, err
	}
	if f.tool != "" && len(entries) != 1 {
		return plan, misusef("--tool is for one server; write: mcptend doctor --tool TOOL NAME")
	}
	if len(names) == 0 {
		plan.addFaults(c.Problems, doctor.Fail)
		plan.addFaults(c.Notes, doctor.Skip)
	}
	if len(entries)+len(plan.faults) == 0 {
		warnf("%s", c.none())
	}
	strays := doctor.FindStrays(store.Default())
	for _, entry := range entries {
		if entry.Transport != hosts.Stdio {
			plan.note(entry, "start", doctor.Skip, "It is a remote server, which has no process to check.")
			continue
		}
		_, command, _, _ := runflags.Unwrap(plan.admit(c, entry, f.yes)) // Wrapping reports a wrong flag
		plan.addTwins(c, entry)
		plan.setup = append(plan.setup, strays.Copies(entry.Name, command))
	}
	return plan, nil
}

// choose leaves the files' problems to be findings, unless servers are named.
func (f doctorFlags) choose(names []string) (c catalog, entries []*hosts.Entry, err error) {
	if len(names) == 0 {
		if c, err = f.read(); err != nil {
			return c, nil, err
		}
		return c, c.active(), nil
	}
	if c, err = f.load(); err != nil {
		return c, nil, err
	}
	for _, name := range names {
		entry, err := c.find(name)
		if err != nil {
			return c, nil, fmt.Errorf("%w. To check a command, write: mcptend doctor -- COMMAND", err)
		}
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return c, entries, nil
}

func (p *doctorPlan) addFaults(faults []error, status doctor.Status) {
	for _, fault := range faults {
		p.faults = append(p.faults, doctor.Finding{Check: "config", Status: status, Detail: fault.Error()})
	}
}

func (p *doctorPlan) note(entry *hosts.Entry, check string, status doctor.Status, detail string) {
	p.setup = append(p.setup, doctor.Finding{Server: entry.Name, Check: check, Status: status, Detail: detail})
}

// admit makes an entry a patient if it may be started, and returns its command line.
func (p *doctorPlan) admit(c catalog, entry *hosts.Entry, yes bool) []string {
	if entry.NeedsApproval() && !yes {
		if err := c.consent(entry); err != nil {
			p.note(entry, "start", doctor.Skip, "Not started: "+err.Error()+".")
			p.addWrapping(c, entry, proc.Command{Args: entry.Argv()}, false)
			return entry.Argv()
		}
	}
	servers, err := c.approve([]*hosts.Entry{entry}, true)
	if err != nil {
		if errors.Is(err, hosts.ErrAsks) {
			p.note(entry, "start", doctor.Skip, "Not started: "+err.Error()+".")
		} else {
			p.note(entry, "config", doctor.Fail, err.Error())
		}
		p.addPartWrapping(c, entry)
		return entry.Argv()
	}
	written := asWritten(servers[0])
	p.addWrapping(c, entry, written, true)
	if settings, command, err := runflags.Entry(servers[0]); err == nil {
		p.patients = append(p.patients, doctor.Patient{Name: entry.Name, Settings: settings, Command: command, Wrapped: len(command.Args) < len(written.Args)})
	}
	return written.Args
}

// addTwins checks the wrapping of other hosts' entries of the same name.
func (p *doctorPlan) addTwins(c catalog, entry *hosts.Entry) {
	for _, twin := range c.Entries {
		switch {
		case twin == entry || twin.Name != entry.Name || twin.Disabled || twin.Elsewhere || twin.Transport != hosts.Stdio:
		case twin.NeedsApproval():
			p.addWrapping(c, twin, proc.Command{Args: twin.Argv()}, false)
		default:
			p.addPartWrapping(c, twin)
		}
	}
}

// addPartWrapping is for an entry that is not started, and may not expand whole.
func (p *doctorPlan) addPartWrapping(c catalog, entry *hosts.Entry) {
	server, _, err := c.Machine.Resolve(entry)
	p.addWrapping(c, entry, asWritten(config.Server(server)), err == nil || server.Command == entry.Command)
}

func (p *doctorPlan) addWrapping(c catalog, entry *hosts.Entry, command proc.Command, trusted bool) {
	wrap := "mcptend wrap"
	if c.named != "" {
		wrap += " --config FILE"
	} else if entry.Scope == hosts.Project {
		wrap += " --project"
	}
	p.setup = append(p.setup, doctor.Wrapping(entry.Name, c.short(entry.Document.Path), wrap, command, trusted))
}

// asWritten is the command that a host would start, wrapper and all.
func asWritten(server config.Server) proc.Command {
	env := os.Environ()
	if path, ok := server.Env["PATH"]; ok {
		env = append(env, "PATH="+path)
	}
	return proc.Command{Args: append([]string{server.Command}, server.Args...), Env: env, Dir: server.Dir}
}
