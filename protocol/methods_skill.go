package protocol

// Methods about skills.
var (
	MethodSkillsList = Method[LevelParams, SkillList]{
		"skills/list", "List the skills of one level, whatever their state."}
	MethodSkillsActive = Method[ProjectParams, SkillList]{
		"skills/active", "List the skills in effect for a project."}
	MethodSkillsRead = Method[CapabilityParams, SkillDocument]{
		"skills/read", "Read a skill and its body."}
	MethodSkillsCreate = Method[SkillCreateParams, SkillResult]{
		"skills/create", "Write a new skill."}
	MethodSkillsUpdate = Method[SkillUpdateParams, SkillResult]{
		"skills/update", "Change the given fields of a skill, and keep the rest of its file."}
	MethodSkillsImport = Method[SkillImportParams, SkillResult]{
		"skills/import", "Copy a Markdown file, or a skill's folder with its assets."}
	MethodSkillsRemove = Method[CapabilityParams, SkillRemoval]{
		"skills/remove", "Remove a skill."}
	MethodSkillsSetEnabled = Method[SwitchParams, SkillResult]{
		"skills/setEnabled", "Switch a skill on or off, everywhere or for one project."}
	MethodSkillsSetScope = Method[CapabilityParams, SkillResult]{
		"skills/setScope", "Accept a scope from an older host, and change nothing."}
	MethodSkillsReveal = Method[CapabilityParams, Revealed]{
		"skills/reveal", "Say where a skill's document is."}
)

func skillMethods() []MethodInfo {
	return []MethodInfo{
		MethodSkillsList.info(),
		MethodSkillsActive.info(),
		MethodSkillsRead.info(),
		MethodSkillsCreate.info(),
		MethodSkillsUpdate.info(),
		MethodSkillsImport.info(),
		MethodSkillsRemove.info(),
		MethodSkillsSetEnabled.info(),
		MethodSkillsSetScope.info(),
		MethodSkillsReveal.info(),
	}
}
