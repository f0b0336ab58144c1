# Tells which cmdlet each name stands for, and what its parameters take.
$ErrorActionPreference = 'Stop'
$answers = @{}
foreach ($name in Get-Content -Raw question.json | ConvertFrom-Json) {
    $command = Get-Command ([WildcardPattern]::Escape($name)) -CommandType Alias, Cmdlet -ErrorAction Ignore |
        Where-Object Name -EQ $name | Select-Object -First 1
    if ($command.CommandType -eq 'Alias') { $command = Get-Command $command.Definition -ErrorAction Ignore }
    if ($command.CommandType -ne 'Cmdlet') { continue }
    $parameters = @{}
    foreach ($parameter in $command.Parameters.Values) {
        $position = ($parameter.ParameterSets.Values.Position | Measure-Object -Maximum).Maximum
        foreach ($spelling in @($parameter.Name) + $parameter.Aliases) {
            $parameters[$spelling] = @{ switch = $parameter.SwitchParameter; position = [int]$position }
        }
    }
    $answers[$name] = @{ name = $command.Name; parameters = $parameters }
}
ConvertTo-Json $answers -Depth 4 | Set-Content answer.json
