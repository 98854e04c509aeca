import { testReaders } from './readers';

testReaders(40);
