// Called in the page's own world, where a polyfill lives too. With no name, it lists the tools.
async (/** @type {string | null} */ name, /** @type {string} */ input) => {
  /**
   * @typedef {{ name: string, description?: string, inputSchema?: unknown }} Tool
   * @typedef {{ getTools(): Promise<Tool[]>, executeTool(tool: Tool, input: string): Promise<unknown> }} Tools
   */
  const context = /** @type {{ modelContext?: Tools }} */ (document).modelContext;
  if (!context?.getTools) return null;
  /** @type {(value: unknown) => unknown} */
  const parsed = (value) => {
    try {
      return typeof value === "string" ? JSON.parse(value) : value;
    } catch {
      return value;
    }
  };
  const tools = Array.from(await context.getTools());
  const tool = tools.find((own) => own.name === name);
  if (tool) return { result: parsed(await context.executeTool(tool, input)) ?? null };
  return {
    tools: tools.map((own) => ({
      name: own.name,
      description: own.description,
      input_schema: parsed(own.inputSchema),
    })),
  };
};
