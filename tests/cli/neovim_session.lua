-- Drives a real Neovim through a finding, its hover and its fix, and records what it saw.
local function wait_for(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end, 10), "no update")
end

local function request(method, params)
  local _, reply = next(vim.lsp.buf_request_sync(0, method, params, 60000))
  return reply.result
end

local function session()
  local seen = {}
  wait_for(1)
  local first = vim.diagnostic.get(0)[1]
  seen.code = first.code
  seen.marked = vim.fn.getline(first.lnum + 1):sub(first.col + 1, first.end_col)

  vim.api.nvim_win_set_cursor(0, { first.lnum + 1, first.col })
  local params = vim.lsp.util.make_range_params(0, "utf-16")
  params.context = { diagnostics = {} }
  vim.lsp.util.apply_workspace_edit(request("textDocument/codeAction", params)[1].edit, "utf-16")
  wait_for(0)
  seen.mended = vim.fn.getline(first.lnum + 1)

  vim.api.nvim_win_set_cursor(0, { first.lnum + 1, first.col })
  params = vim.lsp.util.make_position_params(0, "utf-16")
  seen.hover = request("textDocument/hover", params).contents.value

  vim.fn.append("$", "int g(int32x2_t v) { return vget_lane_s32(v, 2); }")
  wait_for(1)
  seen.typed = vim.diagnostic.get(0)[1].code
  return seen
end

local is_done, seen = pcall(session)
vim.fn.writefile({ vim.json.encode(is_done and seen or { failure = seen }) }, "seen.json")
vim.cmd("qall!")
