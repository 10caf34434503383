// Rewrites the generated pages under docs/, and the schema of app definitions.
import { readFileSync, writeFileSync } from 'node:fs';
import { packageFile } from '../src/core/runtime/installation.js';
import { APP_SCHEMA_FILE, appSchema } from './app-schema.js';
import { causesPage } from './causes.js';
import { COMMANDS_PAGE, commandsPage } from './commands.js';
import { COMPATIBILITY_PAGE, withFlagLists } from './compatibility.js';
import { PERFORMANCE_CHART, PERFORMANCE_PAGE, performanceChart } from './performance-chart.js';

writeFileSync(packageFile('docs/causes.md'), causesPage());
writeFileSync(packageFile(COMMANDS_PAGE), commandsPage());
writeFileSync(packageFile(APP_SCHEMA_FILE), appSchema());

const compatibility = packageFile(COMPATIBILITY_PAGE);
writeFileSync(compatibility, withFlagLists(readFileSync(compatibility, 'utf8')));

writeFileSync(packageFile(PERFORMANCE_CHART), performanceChart(readFileSync(packageFile(PERFORMANCE_PAGE), 'utf8')));
