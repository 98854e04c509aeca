/** Terraform or OpenTofu, by the variable that cdktf goes by. */
export const terraformProgram = (): string => process.env.TERRAFORM_BINARY_NAME || 'terraform';
