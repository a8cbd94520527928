package plugin

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"atrium/internal/kernel/access"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/event"
	"atrium/internal/kernel/fault"
	"atrium/internal/workspace/file"
)

// Changed is the event for any change to what is installed.
const Changed = "plugin.changed"

// Actions are the actions on plugins.
func (s *Plugins) Actions() []*action.Action {
	change := func(id, name, keywords, description string, to State) *action.Action {
		return action.Define(action.Spec[byName, action.None]{
			ID: id, Name: name, Keywords: keywords, Description: description,
			Effect: action.Write, Level: action.System, Who: action.Admins, PeopleOnly: true,
			Run: func(ctx context.Context, _ *action.Call, in byName) (action.None, error) {
				return action.None{}, s.setState(ctx, in.Name, to)
			},
		})
	}
	return []*action.Action{
		action.Define(action.Spec[action.Paging, action.List[Info]]{
			ID: "plugin.list", Name: "List plugins", Keywords: "extensions installed 插件 列表 扩展",
			Description: "List the installed plugins, and the bundled ones that an admin could install.",
			Effect:      action.Read, Level: action.System, Who: action.Members,
			Run: s.list,
		}),
		action.Define(action.Spec[byName, Detail]{
			ID: "plugin.get", Name: "Read a plugin", Keywords: "extension manifest 查看 插件",
			Description: "Read what a plugin adds, and which connections it needs.",
			Effect:      action.Read, Level: action.System, Who: action.Members,
			Run: s.get,
		}),
		action.Define(action.Spec[source, Preview]{
			ID: "plugin.preview", Name: "Preview a plugin", Keywords: "check permissions 预览 检查 插件",
			Description: "Check a plugin and show what it asks for, and what is new if it is an upgrade. It installs nothing.",
			Effect:      action.Read, Level: action.System, Who: action.Admins, PeopleOnly: true,
			Run: s.preview,
		}),
		action.Define(action.Spec[installation, Info]{
			ID: "plugin.install", Name: "Install a plugin", Keywords: "add upgrade update extension 安装 升级 插件",
			Description: "Install a bundled plugin by name, or an uploaded archive. It replaces an installed one of the same name.",
			Effect:      action.Write, Level: action.System, Who: action.Admins, PeopleOnly: true,
			Prepare: s.prepare, Run: s.install,
		}),
		change("plugin.enable", "Enable a plugin", "启用 插件", "Switch a disabled plugin on again.", Enabled),
		change("plugin.disable", "Disable a plugin", "停用 禁用 插件", "Switch a plugin off, and keep it installed.", Disabled),
		change("plugin.remove", "Remove a plugin", "uninstall 卸载 删除 插件", "Remove a plugin. Its connections, and what it made, stay.", Available),
		action.Define(action.Spec[action.Paging, action.List[ResourceInfo]]{
			ID: "plugin.resource.list", Name: "List the resources of plugins", Keywords: "uri 插件 资源 列表",
			Description: "List what plugins offer to be read, each with its uri.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true,
			Run: s.listResources,
		}),
		action.Define(action.Spec[byURI, resourceContent]{
			ID: readResource, Name: "Read a plugin's resource", Keywords: "uri 读取 插件 资源",
			Description: "Read a resource of a plugin by its uri, with any parts in braces filled in.",
			Effect:      action.Read, Level: action.System, Who: action.Anyone, Basic: true, Composite: true,
			Run: s.readResource,
		}),
	}
}

type byName struct {
	Name string `json:"name" minLength:"1" maxLength:"100"`
}

func (s *Plugins) list(ctx context.Context, _ *action.Call, in action.Paging) (list action.List[Info], err error) {
	all, err := s.current(ctx)
	if err != nil {
		return list, err
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(all)), maps.Keys(s.Bundled))
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name <= in.Cursor })
	return action.PageOf(in, names, func(name string) string { return name }, func(name string) (Info, error) {
		i, err := s.find(all, name)
		if err != nil {
			return Info{}, err
		}
		return i.info(), nil
	})
}

// find gives an installed plugin, or else a bundled one that could be.
func (s *Plugins) find(all map[string]installed, name string) (installed, error) {
	if i, found := all[name]; found {
		return i, nil
	}
	if _, bundled := s.Bundled[name]; !bundled {
		return installed{}, errNotInstalled(name)
	}
	p, err := s.bundled(name)
	return installed{plugin: p, state: Available}, err
}

func errNotInstalled(name string) error {
	return fault.New(fault.NotFound, "no plugin named %q is installed", name)
}

func (s *Plugins) get(ctx context.Context, _ *action.Call, in byName) (Detail, error) {
	all, err := s.current(ctx)
	if err != nil {
		return Detail{}, err
	}
	i, err := s.find(all, in.Name)
	if err != nil {
		return Detail{}, err
	}
	return s.detail(i), nil
}

type source struct {
	Name string `json:"name,omitempty" maxLength:"100" doc:"A bundled plugin. For any other, give its zip or tar.gz as upload or file."`
	file.Ref
}

// candidate is a plugin that has passed every check.
type candidate struct {
	*plugin
	contents *contents
	// archive is nil for a bundled plugin.
	archive []byte
}

func (s *Plugins) candidate(ctx context.Context, c *action.Call, in source) (candidate, error) {
	if !exactlyOne(in.Name != "", in.Upload != "", in.File != "") {
		return candidate{}, invalid("give one of name, for a bundled plugin, and upload or file, for an archive")
	}
	if in.Name != "" {
		p, err := s.bundled(in.Name)
		if err != nil {
			return candidate{}, err
		}
		files, err := gather(p.files)
		return candidate{plugin: p, contents: files}, cmp.Or(err, s.vet(ctx, p))
	}
	content, err := s.Files.Source(ctx, c, in.Ref)
	if err != nil {
		return candidate{}, err
	}
	defer content.Close()
	if content.Size > maxSize {
		return candidate{}, errLarge()
	}
	archive, err := io.ReadAll(content)
	if err != nil {
		return candidate{}, err
	}
	return s.fromArchive(ctx, archive)
}

func (s *Plugins) fromArchive(ctx context.Context, uploaded []byte) (c candidate, err error) {
	if c.contents, err = unpack(uploaded); err != nil {
		return c, err
	}
	if c.archive, err = c.contents.zip(); err != nil {
		return c, err
	}
	if c.plugin, err = s.packed(c.archive, c.contents.digest()); err != nil {
		return c, err
	}
	return c, s.vet(ctx, c.plugin)
}

func (s *Plugins) preview(ctx context.Context, c *action.Call, in source) (Preview, error) {
	found, err := s.candidate(ctx, c, in)
	if err != nil {
		return Preview{}, err
	}
	return s.previewOf(ctx, found)
}

type installation struct {
	source
	Digest string `json:"digest,omitempty" maxLength:"100" doc:"From plugin.preview. With it, nothing but what was shown is installed."`

	prepared candidate
}

func (s *Plugins) prepare(ctx context.Context, c *action.Call, in *installation) (err error) {
	if in.prepared, err = s.candidate(ctx, c, in.source); err == nil && in.Digest != "" && in.Digest != in.prepared.contents.digest() {
		return fault.New(fault.Conflict, "the plugin has changed since it was previewed: look at it again")
	}
	return err
}

// install leaves a disabled plugin disabled.
func (s *Plugins) install(ctx context.Context, _ *action.Call, in installation) (Info, error) {
	p := in.prepared
	old, _, err := s.hold(ctx, p.Name)
	if err != nil {
		return Info{}, err
	}
	state := cmp.Or(old.State, Enabled)
	return installed{plugin: p.plugin, state: state}.info(), s.save(ctx, row{p.Name, state, p.digest}, p.archive)
}

func (s *Plugins) setState(ctx context.Context, name string, to State) error {
	old, found, err := s.hold(ctx, name)
	switch {
	case err != nil:
		return err
	case !found:
		return errNotInstalled(name)
	case to == Available || old.Digest == "":
		return s.save(ctx, row{Name: name, State: to}, nil)
	}
	if err := s.Kernel.DB.Exec(ctx, "UPDATE plugins SET state = ? WHERE name = ?", to, name); err != nil {
		return err
	}
	return s.announce(ctx, name)
}

// hold reads a plugin's row, and keeps it as it is until the transaction ends.
func (s *Plugins) hold(ctx context.Context, name string) (row, bool, error) {
	if err := s.Kernel.DB.Lock(ctx, kind); err != nil {
		return row{}, false, err
	}
	rows, err := s.rows(ctx)
	r, found := rows[name]
	return r, found, err
}

func (s *Plugins) save(ctx context.Context, r row, archive []byte) error {
	err := s.Kernel.DB.Exec(ctx, `INSERT INTO plugins (name, state, digest, archive) VALUES (?, ?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET state = excluded.state, digest = excluded.digest, archive = excluded.archive`,
		r.Name, r.State, r.Digest, archive)
	if err != nil {
		return err
	}
	return s.announce(ctx, r.Name)
}

func (s *Plugins) announce(ctx context.Context, name string) error {
	if err := s.Kernel.DB.Touch(ctx, kind); err != nil {
		return err
	}
	return s.Kernel.Events.Publish(ctx, event.For(access.Everyone, Changed, name))
}
