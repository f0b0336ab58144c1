# Describes the syntax tree of each text, and runs none of them. "?" marks anything but a literal.
using namespace System.Management.Automation.Language
$ErrorActionPreference = 'Stop'

function Show($node) {
    if ($node -is [StringConstantExpressionAst]) { return "<$($node.Value)>" }
    if ($node -is [ConstantExpressionAst]) { return "<$($node.Value)>" }
    if ($node -is [ExpandableStringExpressionAst] -and -not $node.NestedExpressions) { return "<$($node.Value)>" }
    if ($node -is [ArrayLiteralAst]) { return $(foreach ($e in $node.Elements) { Show $e }) -join ',' }
    if ($node -is [CommandParameterAst]) {
        if ($node.Argument) { return "P<-$($node.ParameterName):>" + (Show $node.Argument) }
        if ($node.ParameterName -eq '-') { return '<-->' }
        return "P<-$($node.ParameterName)>"
    }
    if ($node -is [VariableExpressionAst] -and $node.Extent.Text -eq '$true') { return '<$true>' }
    if ($node -is [PipelineChainAst]) { return (Show $node.LhsPipelineChain) + (Show $node.RhsPipeline) }
    if ($node -is [PipelineAst] -and -not $node.Background) {
        return ';' + ($(foreach ($e in $node.PipelineElements) { Show $e }) -join '|')
    }
    if ($node -is [ExitStatementAst] -and -not $node.Pipeline) { return ';<exit>' }
    if ($node -is [ExitStatementAst] -and $node.Pipeline.Extent.Text -match '^\d+$') { return ";<exit><$($node.Pipeline)>" }
    if ($node -is [CommandAst]) { $shown = -join $(foreach ($e in $node.CommandElements) { Show $e }) }
    elseif ($node -is [CommandExpressionAst] -and $node.Expression -is [StringConstantExpressionAst]) { $shown = '' }
    else { return '?' }
    foreach ($r in $node.Redirections) {
        if ($r -is [FileRedirectionAst] -and $r.Location.Extent.Text -ne '$null') { $shown += 'W' + (Show $r.Location) }
    }
    return $shown
}

$answers = foreach ($text in Get-Content -Raw question.json | ConvertFrom-Json) {
    $errors = $null
    $tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
    if ($errors) { $null } else { -join $(foreach ($s in $tree.EndBlock.Statements) { Show $s }) }
}
ConvertTo-Json $answers | Set-Content answer.json
